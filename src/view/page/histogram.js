// Request sizes by powers of two: those of the whole trace, and among them the blocks live now.

import { make } from "view/dom.js";
import { bytes, count, plural } from "view/words.js";

/** @import { Scene } from "view/scene.js" */

/**
 * The least n for which the size is at most 2 to the n.
 * @param {number} size
 */
function bucketOf(size) {
  return size <= 1 ? 0 : size < 2 ** 32 ? 32 - Math.clz32(size - 1) : Math.ceil(Math.log2(size));
}

/**
 * @param {HTMLElement} chart
 * @param {Scene} scene
 */
export function drawHistogram(chart, { history, blocks, detailed }) {
  const all = history.histogram;
  const live = new Uint32Array(all.length);
  for (let index = 0; index < blocks.length; index++)
    live[bucketOf(history.blocks.size[blocks[index]])]++;
  const most = Math.max(...all);
  const first = all.findIndex(Boolean);
  const shown = all.slice(first, all.findLastIndex(Boolean) + 1);
  const columns = shown.map((requests, index) => {
    const bucket = first + index;
    const bars = [requests, live[bucket]].map((number, layer) => {
      const bar = make("div", layer ? "payload" : "requests");
      bar.style.height = number ? `max(2px, ${(100 * number) / most}%)` : "0";
      return bar;
    });
    const limit = bytes(2 ** bucket);
    const labelled = index % Math.ceil(shown.length / 10) === 0;
    const column = make(
      "div",
      "",
      ...bars,
      make("span", "", labelled ? limit.replace(/ |i?B/g, "") : ""),
    );
    column.title = `Up to ${limit}: ${plural(requests, "request")}${detailed ? `, ${count(live[bucket])} live now` : ""}`;
    return column;
  });
  chart.replaceChildren(...columns);
}
