// Makes pages with the snug command, and opens them in the Chromium on PATH.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** @import { BrowserContextOptions, Page } from "playwright-core" */

export const folder = mkdtempSync(join(tmpdir(), "snug-view-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

export const browser = await chromium.launch({
  executablePath: execFileSync("sh", ["-c", "command -v chromium || command -v chromium-browser"], {
    encoding: "utf8",
  }).trim(),
});

/**
 * Runs $SNUG in the temporary folder.
 * @param {string[]} args
 */
export function snug(args, status = 0) {
  const result = spawnSync(process.env.SNUG ?? "snug", args, { cwd: folder, encoding: "utf8" });
  assert.equal(result.status, status, result.stderr);
  return result.stdout;
}

let pages = 0;

/**
 * Returns the path of a new page.
 * @param {string[]} args for snug view
 */
export function draw(args, status = 0) {
  const path = join(folder, `${pages++}.html`);
  snug(["view", "-o", path, ...args], status);
  return path;
}

/**
 * Waits until what has been asked for is drawn.
 * @param {Page} page
 */
export function settle(page) {
  return page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
}

/**
 * Any error in the page, and any request for another file, fails the test.
 * @param {string} path
 * @param {BrowserContextOptions & {fragment?: string}} options
 */
export async function open(path, { fragment = "", ...options } = {}) {
  const page = await browser.newPage({ viewport: { width: 1360, height: 820 }, ...options });
  const url = pathToFileURL(path).href;
  page.on("pageerror", assert.ifError);
  page.on("console", (message) => assert.fail(message.text()));
  page.on("request", (request) =>
    assert(request.url().startsWith(url) || request.url().startsWith("data:")),
  );
  await page.goto(url + fragment);
  await page.waitForSelector("#live:not(:empty)", { state: "attached" });
  await settle(page);
  return page;
}
