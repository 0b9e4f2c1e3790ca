// One allocator's heap at one moment. It is found by a scan of the history's tables and never from
// the moment before, so a jump costs no more than a step.

import { Piece, touchedAt, within } from "view/history.js";

/** @import { HeapHistory, Run } from "view/history.js" */
/** @import { Table } from "view/unpack.js" */

/** What a byte is used for, in the order in which the map stacks them. */
export const Use = { PAYLOAD: 0, PADDING: 1, TAGS: 2, CONTROL: 3, SLOTS: 4, FREE: 5, UNKNOWN: 6 };

/**
 * @param {Table<"born" | "life">} table
 * @param {number} moment
 */
function rowsAlive({ born, life }, moment) {
  const rows = new Uint32Array(born.length);
  let count = 0;
  for (let row = 0; row < born.length && born[row] <= moment; row++)
    if (life[row] === 0 || born[row] + life[row] > moment) rows[count++] = row;
  return rows.subarray(0, count);
}

export class Scene {
  /**
   * @param {HeapHistory} history
   * @param {Run} run
   * @param {number} wanted a run that failed earlier stays at its last moment
   */
  constructor(history, run, wanted) {
    this.history = history;
    this.run = run;
    this.fault = wanted === run.fault?.op ? run.fault : null;
    /** Whether the run failed before the moment that was wanted. */
    this.overtaken = wanted > (run.fault?.op ?? Infinity);
    /** What the run's fault involves, on the way to it too. */
    this.marks = this.overtaken ? [] : (run.fault?.marks ?? []);
    this.moment = Math.min(wanted, run.done);
    this.detailed = within(history.detail, this.moment);
    this.transparent = this.detailed && run.transparent;
    /** Whether its free blocks, slabs and bookkeeping are known one by one. */
    this.linked = this.transparent && within(history.linked, this.moment);
    this.blocks = this.detailed ? rowsAlive(history.blocks, this.moment) : new Uint32Array();
    this.touched = touchedAt(history, this.detailed && wanted === this.moment ? wanted : 0);
    this.pieces = rowsAlive(run.pieces, this.moment).filter(
      (row) => (run.pieces.kind[row] === Piece.SUMMARY) !== this.detailed,
    );
    this.heapSize = this.detailed
      ? run.steps.heap[this.moment - history.detail.first]
      : this.pieces.reduce((sum, row) => sum + run.pieces.size[row], 0);
    this.rover = this.detailed ? run.steps.rover[this.moment - history.detail.first] : 0;
    this.overhead = this.detailed ? run.steps.overhead[this.moment - history.detail.first] : 0;
    /** The use of the bytes that nothing else claims. */
    this.background = this.transparent ? Use.FREE : Use.UNKNOWN;
  }

  /**
   * Where a block starts, tag included.
   * @param {number} row
   */
  blockStart(row) {
    const { address, slot } = this.run.blocks;
    return slot[row] ? address[row] : address[row] - this.run.header;
  }

  /**
   * A block's bytes, tags and padding included.
   * @param {number} row
   */
  blockSize(row) {
    return this.history.blocks.size[row] + this.run.blocks.extra[row];
  }

  /**
   * Tells `claim` the use of every byte that is not background. A share below 1 is spread over
   * the range; a negative one takes back part of an earlier claim.
   * @param {(use: number, start: number, size: number, share: number) => void} claim
   */
  survey(claim) {
    const { kind, start, size, a } = this.run.pieces;
    for (const row of this.pieces) {
      if (kind[row] === Piece.SUMMARY)
        claim(Use.PAYLOAD, start[row], size[row], a[row] / size[row]);
      if (kind[row] === Piece.CONTROL) claim(Use.CONTROL, start[row], size[row], 1);
      if (kind[row] === Piece.SLAB) claim(Use.SLOTS, start[row], size[row], 1);
    }
    const { header, footer } = this.run;
    const { address, extra, slot } = this.run.blocks;
    const requested = this.history.blocks.size;
    for (let index = 0; index < this.blocks.length; index++) {
      const row = this.blocks[index];
      const end = address[row] + requested[row];
      claim(Use.PAYLOAD, address[row], requested[row], 1);
      if (slot[row]) {
        claim(Use.PADDING, end, extra[row], 1);
        if (this.linked) claim(Use.SLOTS, address[row], requested[row] + extra[row], -1);
      } else if (this.transparent) {
        const padding = extra[row] - header - footer;
        claim(Use.TAGS, address[row] - header, header, 1);
        claim(Use.PADDING, end, padding, 1);
        if (footer) claim(Use.TAGS, end + padding, footer, 1);
      }
    }
  }
}
