// What a person does with a page, and sees of it.

import assert from "node:assert/strict";
import { settle } from "./browser.js";

/** @import { Page } from "playwright-core" */

/** @param {Page} page */
export const moment = async (page) => Number(await page.inputValue("#moment"));

/**
 * @param {Page} page
 * @param {...string} keys
 */
export async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
  await settle(page);
}

/**
 * Where a fraction of an element's width and height falls on the screen.
 * @param {Page} page
 * @param {string} selector
 * @param {number} across
 * @param {number} down
 * @returns {Promise<[number, number]>}
 */
export async function spot(page, selector, across, down) {
  const box = await page.locator(selector).first().boundingBox();
  assert(box);
  return [box.x + across * box.width, box.y + down * box.height];
}

/**
 * How many pixels of a canvas, by default the first map, have one of the theme's colours.
 * @param {Page} page
 * @param {string} name
 */
export function pixelsOf(page, name, selector = ".pane canvas") {
  return page.evaluate(
    async ([wanted, where]) => {
      const { colour } = await import("view/canvas.js");
      const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector(where));
      const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
      copy?.drawImage(canvas, 0, 0);
      const image = copy?.getImageData(0, 0, canvas.width, canvas.height).data ?? new Uint8Array();
      const rgba = parseInt(`${colour(wanted).slice(1)}ff`, 16);
      const view = new DataView(image.buffer);
      let count = 0;
      for (let at = 0; at < image.length; at += 4) count += Number(view.getUint32(at) === rgba);
      return count;
    },
    [name, selector],
  );
}
