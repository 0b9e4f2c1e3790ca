// Where the addresses of a viewport fall on a canvas, in CSS pixels.

import { hex } from "view/words.js";

/** @import { Viewport } from "view/viewport.js" */
/** @typedef {{x: number, y: number, width: number, height: number}} Box */

const DIGIT_WIDTH = 7.3;
const MARGIN = 8;

export class Grid {
  /**
   * @param {Viewport} viewport
   * @param {number} width
   * @param {number} height
   */
  constructor(viewport, width, height) {
    this.viewport = viewport;
    this.left = Math.ceil(hex(viewport.extent).length * DIGIT_WIDTH) + MARGIN;
    this.width = Math.max(1, width - this.left - 2);
    this.pitch = Math.floor((height - 2) / viewport.rows);
    /** Whether the space above each row is enough for arrows and a line of text. */
    this.roomy = this.pitch >= 36;
    this.gap = this.roomy ? Math.max(14, Math.round(this.pitch * 0.3)) : 2;
    this.pixelsPerByte = this.width / viewport.rowBytes;
  }

  /** @param {number} row */
  top(row) {
    return row * this.pitch + this.gap;
  }

  /**
   * The top of the row at an address, which may be off the canvas.
   * @param {number} address
   */
  point(address) {
    const offset = address - this.viewport.start;
    const row = Math.floor(offset / this.viewport.rowBytes);
    const x = this.left + (offset - row * this.viewport.rowBytes) * this.pixelsPerByte;
    return { x, y: this.top(row) };
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  address(x, y) {
    const { start, rowBytes } = this.viewport;
    const column = Math.floor((x - this.left) / this.pixelsPerByte);
    return (
      start + Math.floor(y / this.pitch) * rowBytes + Math.max(0, Math.min(rowBytes - 1, column))
    );
  }

  /**
   * The visible parts of a range, one for each row that it touches.
   * @param {number} start
   * @param {number} size
   */
  boxes(start, size) {
    const { rowBytes } = this.viewport;
    const end = Math.min(start + size, this.viewport.end);
    /** @type {Box[]} */
    const boxes = [];
    for (let from = Math.max(start, this.viewport.start); from < end;) {
      const to = Math.min(end, from - ((from - this.viewport.start) % rowBytes) + rowBytes);
      const width = (to - from) * this.pixelsPerByte;
      boxes.push({ ...this.point(from), width, height: this.pitch - this.gap });
      from = to;
    }
    return boxes;
  }
}
