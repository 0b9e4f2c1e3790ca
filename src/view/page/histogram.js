// Live bytes by the size of their blocks, in powers of two: at the peak, and now.

import { make } from "view/dom.js";
import { bytes, plural } from "view/words.js";

/** @import { HeapHistory } from "view/history.js" */
/** @import { Scene } from "view/scene.js" */

/**
 * The least n for which the size is at most 2 to the n.
 * @param {number} size
 */
export const bucketOf = (size) => (size <= 1 ? 0 : 32 - Math.clz32(size - 1));

export class Histogram {
  /** The bucket whose blocks the maps mark, or -1. */
  marked = -1;

  /**
   * @param {HTMLElement} chart
   * @param {HeapHistory} history
   * @param {() => void} onMark
   */
  constructor(chart, history, onMark) {
    const used = history.histogram.map(Boolean);
    for (const size of history.blocks.size) used[bucketOf(size)] = true;
    const first = used.indexOf(true);
    this.columns = used.slice(first, used.lastIndexOf(true) + 1).map((_, index, shown) => {
      const bucket = first + index;
      const labelled = index % Math.ceil(shown.length / 10) === 0;
      const label = make("span", "", labelled ? bytes(2 ** bucket).replace(/ |i?B/g, "") : "");
      const bars = [make("div", "at-peak"), make("div", "payload")];
      const button = make("button", "", ...bars, label);
      button.onclick = () => {
        this.marked = this.marked === bucket ? -1 : bucket;
        onMark();
      };
      chart.append(button);
      return { bucket, button, bars };
    });
  }

  /** @param {Scene} scene */
  draw({ history, blocks, detailed }) {
    const atPeak = history.histogram;
    const [live, counts] = [new Float64Array(atPeak.length), new Uint32Array(atPeak.length)];
    for (let index = 0; index < blocks.length; index++) {
      const size = history.blocks.size[blocks[index]];
      live[bucketOf(size)] += size;
      counts[bucketOf(size)]++;
    }
    const most = Math.max(...atPeak, ...live);
    for (const { bucket, button, bars } of this.columns) {
      [atPeak[bucket], live[bucket]].forEach((size, layer) => {
        bars[layer].style.height = size ? `max(2px, ${(100 * size) / most}%)` : "0";
      });
      const now = detailed
        ? `, ${bytes(live[bucket])} in ${plural(counts[bucket], "block")} now`
        : "";
      button.title = `Up to ${bytes(2 ** bucket)}: ${bytes(atPeak[bucket])} at the peak${now}`;
      button.ariaPressed = String(bucket === this.marked);
    }
  }
}
