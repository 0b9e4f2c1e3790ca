// Numbers, operations and blocks, in words.

import { functionOf, placeOf, stackOf } from "view/callers.js";
import { Piece, touchedAt, within } from "view/history.js";

/** @import { HeapHistory } from "view/history.js" */
/** @import { Scene } from "view/scene.js" */

// By trace_op_kind, and then CALL_FREE_NULL.
const CALLS = [
  "#{id} = malloc({request})",
  "free(#{id})",
  "realloc(#{id}, {request})",
  "#{id} = calloc(1, {request})",
  "#{id} = aligned_alloc({alignment}, {request})",
  "write",
  "free(NULL)",
];

// Of the stack that allocated the block under the pointer.
const SHOWN_FRAMES = 5;

const grouped = new Intl.NumberFormat("en-US");

/** @param {number} number */
export const count = (number) => grouped.format(number);

/** @param {number} size */
export const exactBytes = (size) => `${count(size)} B`;

/** @param {number} address */
export const hex = (address) => `${address < 0 ? "-" : ""}0x${Math.abs(address).toString(16)}`;

/**
 * @param {number} part
 * @param {number} whole
 */
export const percent = (part, whole) => `${(whole ? (100 * part) / whole : 0).toFixed(1)}%`;

/**
 * @param {number} number
 * @param {string} noun
 */
export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

/** @param {number} size */
export function bytes(size) {
  const power = size < 1024 ? 0 : Math.floor(Math.log2(size) / 10);
  const value = size / 1024 ** power;
  return `${count(Number(value.toPrecision(value < 1000 ? 3 : 4)))} ${power ? `${"KMGTPE"[power - 1]}iB` : "B"}`;
}

/**
 * @param {string} template
 * @param {Record<string, string | number>} values
 */
const fill = (template, values) => template.replace(/\{(\w+)\}/g, (_, name) => `${values[name]}`);

/**
 * The call that led to a moment, and its line in the trace; nothing outside the history's detail.
 * @param {HeapHistory} history
 * @param {number} moment
 */
export function callAt(history, moment) {
  if (moment === 0 || !within(history.detail, moment)) return { call: "", line: "" };
  const step = moment - history.detail.first;
  const { made, ended } = touchedAt(history, moment);
  const { id, size, alignment } = history.blocks;
  const call = fill(CALLS[history.steps.call[step]], {
    id: id[made < 0 ? ended : made],
    request: size[made] ?? 0,
    alignment: alignment[made],
  });
  return { call, line: `trace line ${count(history.steps.line[step])}` };
}

/**
 * What the allocator did on the way to the scene.
 * @param {Scene} scene
 */
export function narrate({ history, run, moment, detailed, touched, fault, overtaken }) {
  const { made, ended } = touched;
  if (fault) return fault.message;
  if (overtaken) {
    // A summarized trace may offer no moment at which the fault itself is shown.
    const cause = detailed ? "" : ` The next one failed: ${run.fault?.message}`;
    return `It never got this far. This is its heap after operation ${count(moment)}.${cause}`;
  }
  if (moment === 0) return "Nothing is allocated yet.";
  if (!detailed) return "A summary frame: it shows how full each part of the heap is.";
  const step = moment - history.detail.first;
  return fill(run.sentences[run.steps.sentence[step]], {
    size: exactBytes(history.blocks.size[made]),
    address: hex(run.blocks.address[made]),
    old_size: exactBytes(history.blocks.size[ended]),
    old_address: hex(run.blocks.address[ended]),
    amount: exactBytes(run.steps.amount[step]),
    merged: exactBytes(run.steps.merged[step]),
    growth: exactBytes(run.steps.heap[step] - run.steps.heap[step - 1]),
  });
}

/**
 * A range of the heap, with a title and facts about it.
 * @typedef {{start: number, size: number, title: string, facts: string[][]}} Description
 */

/**
 * @param {Scene} scene
 * @param {number} row
 * @returns {Description}
 */
function describeBlock(scene, row) {
  const { id, size, born, life, alignment } = scene.history.blocks;
  const { address, extra, slot } = scene.run.blocks;
  const { header, footer } = slot[row] ? { header: 0, footer: 0 } : scene.run;
  const facts = [["Payload", `${exactBytes(size[row])} at ${hex(address[row])}`]];
  if (header) facts.push(["Header", `${exactBytes(header)} at ${hex(scene.blockStart(row))}`]);
  if (scene.transparent) facts.push(["Padding", exactBytes(extra[row] - header - footer)]);
  if (footer) facts.push(["Footer", exactBytes(footer)]);
  if (alignment[row]) facts.push(["Alignment", exactBytes(alignment[row])]);
  facts.push(["Placed", `by operation ${count(born[row])}`]);
  facts.push(["Ends", life[row] ? `at operation ${count(born[row] + life[row])}` : "never"]);
  const { callers, blocks } = scene.history;
  if (callers)
    for (const [depth, frame] of stackOf(callers, blocks.caller[row])
      .slice(0, SHOWN_FRAMES)
      .entries())
      facts.push([
        depth ? "from" : "Allocated in",
        `${functionOf(callers, frame)} · ${placeOf(callers, frame)}`,
      ]);
  const title = `Block #${id[row]}${slot[row] ? ", in a slab: no tag" : ""}`;
  return { start: scene.blockStart(row), size: scene.blockSize(row), title, facts };
}

/**
 * @param {Scene} scene
 * @param {number} row
 * @returns {Description}
 */
function describePiece({ run }, row) {
  const { kind, start, size, a, b } = run.pieces;
  const facts = [["Extent", `${exactBytes(size[row])} at ${hex(start[row])}`]];
  let title = "The allocator's own bookkeeping";
  if (kind[row] === Piece.FREE) {
    title = "Free block";
    const tree = run.index === "tree";
    if (a[row]) facts.push([tree ? "Left" : "Next", hex(a[row] - run.header)]);
    if (b[row]) facts.push([tree ? "Right" : "Previous", hex(b[row] - run.header)]);
  } else if (kind[row] === Piece.TOP) {
    title = "The unused top of the heap";
  } else if (kind[row] === Piece.SLAB) {
    title = "A free slot in this slab";
    facts.push(["Slots", `${count(size[row] / a[row])} of ${exactBytes(a[row])}`]);
  } else if (kind[row] === Piece.SUMMARY) {
    title = "Part of a summary frame";
    facts.push(["Payload", percent(a[row], size[row])]);
  }
  return { start: start[row], size: size[row], title, facts };
}

/**
 * Whatever lies at an address: a block, a piece, or else the gap between the nearest two.
 * @param {Scene} scene
 * @param {number} address
 * @returns {Description | null}
 */
export function describe(scene, address) {
  if (address < 0 || address >= scene.heapSize) return null;
  let [from, to] = [0, scene.heapSize];
  /** @type {(start: number, size: number) => boolean} */
  const holds = (start, size) => {
    if (start > address) to = Math.min(to, start);
    else from = Math.max(from, start + size);
    return from > address;
  };
  const block = scene.blocks.find((row) => holds(scene.blockStart(row), scene.blockSize(row)));
  if (block !== undefined) return describeBlock(scene, block);
  const { start, size } = scene.run.pieces;
  const piece = scene.pieces.find((row) => holds(start[row], size[row]));
  if (piece !== undefined) return describePiece(scene, piece);
  return {
    start: from,
    size: to - from,
    title: scene.transparent ? "Free space or bookkeeping" : "Not payload: tags, padding or free",
    facts: [["Extent", `${exactBytes(to - from)} at ${hex(from)}`]],
  };
}
