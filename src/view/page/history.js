// The data that `snug view` puts in the page, and its unpacking. encode.c writes it.
//
// A moment is a count of operations done: 0 is the empty heap. Tables are stored by column.
// A row with `born` and `life` exists from the moment `born` for `life` moments, or to the end if
// that is 0; such rows are sorted by `born`. Addresses are offsets from the start of the heap.

import { unpack } from "view/unpack.js";

/** @import { Callers } from "view/callers.js" */
/** @import { Table } from "view/unpack.js" */

/** @typedef {{first: number, last: number}} Moments */
/** @typedef {{start: number, size: number, label: string}} Mark */

/**
 * One allocator's run of the trace.
 * @typedef {object} Run
 * @property {string} name
 * @property {boolean} transparent whether tags, free blocks and slabs are known
 * @property {"list" | "tree" | null} index links are next and previous, or left and right
 * @property {number} header bytes before a tagged block's payload
 * @property {number} footer bytes after a tagged block's usable bytes
 * @property {number} done operations completed
 * @property {number} heapSize at the end
 * @property {{op: number, message: string, marks: Mark[]} | null} fault
 * @property {string[]} sentences with {placeholders}
 * @property {Table<"heap">} curve rows as in the history's curve
 * @property {Table<"heap" | "sentence" | "amount" | "merged" | "overhead" | "rover">} steps rows as in
 *   the history's steps
 * @property {Table<"address" | "extra" | "slot">} blocks rows as in the history's blocks
 * @property {Table<"born" | "life" | "kind" | "start" | "size" | "a" | "b" >} pieces
 */

/**
 * @typedef {object} HeapHistory
 * @property {string} name
 * @property {string | null} comment such as the command that was recorded
 * @property {string} rules
 * @property {number} alignment
 * @property {number} length in operations
 * @property {number} opening the moment to open on
 * @property {number} peakMoment
 * @property {number} peakBytes
 * @property {number} unfreedBlocks
 * @property {number} unfreedBytes
 * @property {Moments} detail where every block is known; elsewhere only summary frames are
 * @property {Moments} linked where free blocks, their links, slabs and bookkeeping are known too
 * @property {number} frameInterval moments between summary frames, or 0 if there are none
 * @property {number[]} histogram the bytes that are live at the peak, by powers of two
 * @property {Table<"moment" | "live">} curve
 * @property {Table<"call" | "line">} steps a row per moment of `detail`
 * @property {Table<"born" | "life" | "id" | "size" | "alignment" | "caller">} blocks
 * @property {Callers | null} callers for a recording that has them
 * @property {Run[]} runs
 */

/** What a row of `pieces` is; history.h says what `a` and `b` mean for each. */
export const Piece = { FREE: 0, SLAB: 1, CONTROL: 2, SUMMARY: 3, TOP: 4 };

/**
 * Gives a block that a realloc made the id of the one that it ended.
 * @param {HeapHistory} history
 */
function inheritIds({ blocks: { born, life, id }, detail, steps }) {
  const endedAt = new Float64Array(steps.call.length);
  for (let row = 0; row < born.length; row++) {
    const [birth, death] = [born[row] - detail.first, born[row] + life[row] - detail.first];
    if (birth >= 0) id[row] ||= endedAt[birth];
    if (life[row] && death < endedAt.length) endedAt[death] = id[row];
  }
}

/**
 * @param {string} json
 * @returns {Promise<HeapHistory>}
 */
export async function unpackHistory(json) {
  const history = await unpack(json);
  inheritIds(history);
  return history;
}

/**
 * The nearest moment that the history can show: forwards if `direction` is positive, backwards if
 * it is negative, and either way if it is 0.
 * @param {HeapHistory} history
 * @param {number} wanted
 * @param {number} direction
 */
export function shownMoment(history, wanted, direction) {
  const moment = Math.max(0, Math.min(history.length, Math.round(wanted)));
  const { first, last } = history.detail;
  if (within(history.detail, moment)) return moment;
  const frame = moment - (moment % history.frameInterval);
  const shown = [frame, frame + history.frameInterval, history.peakMoment, history.length];
  if (first <= last) shown.push(first, last);
  return shown
    .filter((each) => (each - moment) * direction >= 0)
    .reduce((best, each) => (Math.abs(each - moment) < Math.abs(best - moment) ? each : best));
}

/**
 * @param {Moments} moments
 * @param {number} moment
 */
export function within({ first, last }, moment) {
  return first <= moment && moment <= last;
}

/**
 * The rows of the blocks that a moment's operation made and ended, or -1.
 * @param {HeapHistory} history
 * @param {number} moment
 */
export function touchedAt({ blocks: { born, life } }, moment) {
  let [made, ended] = [-1, -1];
  for (let row = 0; row < born.length && born[row] <= moment; row++) {
    if (born[row] === moment) made = row;
    else if (born[row] + life[row] === moment) ended = row;
  }
  return { made, ended };
}
