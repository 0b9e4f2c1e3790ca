// A flame graph, drawn downwards: a box for each function, as wide as the bytes that it and its
// callees hold. A click on a box widens it.

import { functionOf, placeOf, stackOf } from "view/callers.js";
import { make } from "view/dom.js";
import { bytes, percent } from "view/words.js";

/** @import { Amounts, Callers } from "view/callers.js" */

/**
 * The frames of one function under one path of functions, whatever their lines.
 * @typedef {{row: number, bytes: number, callees: Map<number, Box>}} Box
 */

const ROW_PIXELS = 18;
const TINTS = 3;
// The least share of the width that is drawn. Less shows more slivers, in more time.
const NARROWEST = 0.002;

/**
 * @param {Callers} callers
 * @param {Amounts} amounts
 */
function mergeFrames({ frames: { parent, name } }, amounts) {
  const totals = amounts.bytes.slice();
  for (let row = totals.length - 1; row > 0; row--) totals[parent[row]] += totals[row];
  /** @type {Box[]} */
  const boxOf = [{ row: 0, bytes: totals[0], callees: new Map() }];
  for (let row = 1; row < totals.length; row++) {
    if (!totals[row]) continue;
    const { callees } = boxOf[parent[row]];
    boxOf[row] = callees.get(name[row]) ?? { row, bytes: 0, callees: new Map() };
    boxOf[row].bytes += totals[row];
    callees.set(name[row], boxOf[row]);
  }
  return boxOf[0];
}

export class Flame {
  /** @type {number[]} the names on the way to the box that has the whole width */
  #focus = [];

  /**
   * @param {HTMLElement} element
   * @param {Callers} callers
   */
  constructor(element, callers) {
    this.element = element;
    this.callers = callers;
    /** Each program and library has a colour, by its place in here. */
    this.objects = [...new Set(callers.frames.object.subarray(1))];
  }

  /** @param {Amounts} amounts */
  draw(amounts) {
    const { callers } = this;
    const root = mergeFrames(callers, amounts);
    /** @type {HTMLElement[]} */
    const elements = [];
    let deepest = 0;
    /** @type {(box: Box, depth: number, left: number, width: number) => void} */
    const place = (box, depth, left, width) => {
      const element = this.#element(box, root.bytes, amounts);
      element.style.top = `${depth * ROW_PIXELS}px`;
      element.style.left = `${100 * left}%`;
      element.style.width = `${100 * width}%`;
      elements.push(element);
      deepest = Math.max(deepest, depth);
      const focused = width === 1 && box.callees.get(this.#focus[depth]);
      if (focused) return place(focused, depth + 1, 0, 1);
      for (const callee of [...box.callees.values()].sort((a, b) => b.bytes - a.bytes)) {
        const share = (width * callee.bytes) / box.bytes;
        if (share >= NARROWEST) place(callee, depth + 1, left, share);
        left += share;
      }
    };
    place(root, 0, 0, 1);
    this.element.style.height = `${(deepest + 1) * ROW_PIXELS}px`;
    this.element.replaceChildren(...elements);
  }

  /**
   * @param {Box} box
   * @param {number} total
   * @param {Amounts} amounts
   */
  #element({ row, bytes: size }, total, amounts) {
    const { callers } = this;
    const name = row ? functionOf(callers, row) : "all";
    const tint = this.objects.indexOf(callers.frames.object[row]) % TINTS;
    const element = make("div", `tint-${tint}`, name);
    element.title = `${name}\n${placeOf(callers, row)}\n${bytes(size)}, ${percent(size, total)}`;
    element.onclick = () => {
      this.#focus = stackOf(callers, row)
        .map((each) => callers.frames.name[each])
        .reverse();
      this.draw(amounts);
    };
    return element;
  }
}
