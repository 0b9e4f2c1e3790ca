// Call stacks, as a tree of frames. A stack is named by the row of its innermost frame; row 0 is
// the empty stack, and every frame comes after its parent.

/** @import { Table } from "view/unpack.js" */

/**
 * @typedef {object} Callers
 * @property {string[]} names which `name`, `file` and `object` are indexes of
 * @property {Table<"parent" | "name" | "file" | "line" | "object">} frames
 */

/**
 * What is held, by the row of the stack that allocated it.
 * @typedef {Table<"bytes" | "blocks">} Amounts
 */

/**
 * @param {Callers} callers
 * @returns {Amounts}
 */
export function noAmounts({ frames: { parent } }) {
  return { bytes: new Float64Array(parent.length), blocks: new Float64Array(parent.length) };
}

/**
 * @param {Callers} callers
 * @param {number} row
 */
export const functionOf = ({ names, frames }, row) => names[frames.name[row]];

/**
 * A frame's file and line, or else its program or library.
 * @param {Callers} callers
 * @param {number} row
 */
export function placeOf({ names, frames }, row) {
  const file = names[frames.file[row]];
  return file ? `${file.split("/").at(-1)}:${frames.line[row]}` : names[frames.object[row]];
}

/**
 * The rows of a stack's frames, the innermost first.
 * @param {Callers} callers
 * @param {number} row
 */
export function stackOf({ frames }, row) {
  const rows = [];
  for (let at = row; at; at = frames.parent[at]) rows.push(at);
  return rows;
}
