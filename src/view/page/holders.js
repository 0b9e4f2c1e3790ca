// Who allocated the blocks that are live in a scene, for a recording that knows its callers.

import { noAmounts } from "view/callers.js";
import { part } from "view/dom.js";
import { Sites } from "view/sites.js";

/** @import { Callers } from "view/callers.js" */
/** @import { Scene } from "view/scene.js" */

// The table follows once the player has rested so long. Less: playing and dragging get slower.
const DELAY_MS = 60;

export class Holders {
  #timer = 0;
  /** @type {Scene | null} */
  #scene = null;

  /** @param {Callers} callers */
  constructor(callers) {
    part("#holders").hidden = false;
    this.sites = new Sites(part("#holders > div"), callers);
  }

  /** @param {Scene} scene */
  follow(scene) {
    if (scene === this.#scene) return;
    this.#scene = scene;
    clearTimeout(this.#timer);
    this.#timer = window.setTimeout(() => this.#draw(scene), DELAY_MS);
  }

  /** @param {Scene} scene */
  #draw({ history, blocks, detailed }) {
    const { caller, size } = history.blocks;
    const amounts = noAmounts(this.sites.callers);
    for (const row of blocks) {
      amounts.bytes[caller[row]] += size[row];
      amounts.blocks[caller[row]]++;
    }
    part("#holders > p").hidden = detailed;
    part("#holders > div").hidden = !detailed;
    this.sites.draw(amounts);
  }
}
