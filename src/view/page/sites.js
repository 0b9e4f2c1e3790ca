// Who holds the memory: a table of call sites, and a flame graph of the ways to them.

import { functionOf, placeOf, stackOf } from "view/callers.js";
import { make } from "view/dom.js";
import { Flame } from "view/flame.js";
import { bytes, count, percent } from "view/words.js";

/** @import { Amounts, Callers } from "view/callers.js" */

const MOST_SITES = 12;
const SHOWN_CALLERS = 3;

/**
 * The places in the code, the largest first, each with the row of its largest stack.
 * @param {Callers} callers
 * @param {Amounts} amounts
 */
function rankSites({ frames: { name, file, line, object } }, amounts) {
  /** @type {Map<string, {row: number, size: number, blocks: number}>} */
  const sites = new Map();
  amounts.bytes.forEach((size, row) => {
    if (!size) return;
    const key = [name[row], file[row], line[row], object[row]].join();
    const site = sites.get(key) ?? { row, size: 0, blocks: 0 };
    site.size += size;
    site.blocks += amounts.blocks[row];
    if (size > amounts.bytes[site.row]) site.row = row;
    sites.set(key, site);
  });
  return [...sites.values()].sort((a, b) => b.size - a.size);
}

/**
 * @param {string} tag
 * @param {string[]} texts
 */
function tableRow(tag, texts) {
  const cells = texts.map((text) => Object.assign(make(tag, "", text), { title: text }));
  return make("tr", "", ...cells);
}

export class Sites {
  /**
   * @param {HTMLElement} section
   * @param {Callers} callers
   */
  constructor(section, callers) {
    this.callers = callers;
    this.table = make("table", "sites");
    this.flame = new Flame(make("div", "flame"), callers);
    section.append(this.table, this.flame.element);
  }

  /** @param {Amounts} amounts */
  draw(amounts) {
    const { callers } = this;
    const sites = rankSites(callers, amounts);
    const total = sites.reduce((sum, { size }) => sum + size, 0);
    const rows = sites.slice(0, MOST_SITES).map(({ row, size, blocks }) => {
      const path = stackOf(callers, row).slice(1, 1 + SHOWN_CALLERS);
      return tableRow("td", [
        bytes(size),
        percent(size, total),
        count(blocks),
        functionOf(callers, row),
        placeOf(callers, row),
        path.map((each) => functionOf(callers, each)).join(" ← "),
      ]);
    });
    const heads = ["Bytes", "Share", "Blocks", "Function", "Place", "Mostly called from"];
    this.table.replaceChildren(tableRow("th", heads), ...rows);
    this.flame.draw(amounts);
  }
}
