// The allocator's index of free blocks: arrows for its links, and flags for where a search starts.

import { colour } from "view/canvas.js";
import { Piece } from "view/history.js";

/** @import { Sheet } from "view/annotate.js" */
/** @import { Grid } from "view/grid.js" */

// More arrows than this are a tangle; then only the block under the pointer shows its own.
const MOST_LINKED_BLOCKS = 48;

/**
 * An arrow between two blocks' payloads: an arch within a row, and a slope between rows.
 * @param {Sheet} sheet
 * @param {number} source
 * @param {number} target
 */
function drawArrow({ pen, grid }, source, target) {
  const [from, to] = [grid.point(source), grid.point(target)];
  const height = grid.pitch - grid.gap;
  const inset = Math.min(8, height / 4);
  from.x += Math.min(14, 8 * grid.pixelsPerByte);
  to.x += Math.min(4, grid.pixelsPerByte);
  const reach = Math.min(grid.pitch, 10 + Math.hypot(to.x - from.x, to.y - from.y) / 8);
  const [leaves, enters] = [to.y > from.y ? 1 : -1, to.y < from.y ? 1 : -1];
  from.y += leaves > 0 ? height - inset : inset;
  to.y += enters > 0 ? height - inset : inset;
  pen.beginPath();
  pen.moveTo(from.x, from.y);
  pen.bezierCurveTo(
    from.x,
    from.y + leaves * reach,
    to.x,
    to.y + enters * reach,
    to.x,
    to.y + enters * 5,
  );
  pen.stroke();
  pen.beginPath();
  pen.arc(from.x, from.y, 2.5, 0, 2 * Math.PI);
  pen.fill();
  drawPointer(pen, to.x, to.y, 7 * enters);
}

/**
 * A triangle with its tip at a point and its base `length` below.
 * @param {CanvasRenderingContext2D} pen
 * @param {number} x
 * @param {number} y
 * @param {number} length
 */
function drawPointer(pen, x, y, length) {
  pen.beginPath();
  pen.moveTo(x, y);
  pen.lineTo(x - length * 0.55, y + length);
  pen.lineTo(x + length * 0.55, y + length);
  pen.fill();
}

/**
 * Names the free blocks at which a search starts: those that no arrow leads to.
 * @param {Sheet} sheet
 * @param {Uint32Array} free the rows of all free blocks
 */
function drawEntries({ pen, grid, scene }, free) {
  const { index, header, pieces } = scene.run;
  const starts = Array.from(free, (row) => pieces.start[row]);
  const entries = new Set(starts.filter((start) => grid.viewport.shows(start)));
  for (const row of free) {
    entries.delete(pieces.a[row] - header);
    if (index === "tree") entries.delete(pieces.b[row] - header);
  }
  for (const start of entries) drawFlag(pen, grid, start, index === "tree" ? "root" : "head");
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Grid} grid
 * @param {number} address
 * @param {string} name
 */
function drawFlag(pen, grid, address, name) {
  const { x, y } = grid.point(address);
  drawPointer(pen, x + 2, y + 1, -8);
  if (!grid.roomy) return;
  const fitsLeft = x > grid.left + 40;
  pen.textAlign = fitsLeft ? "right" : "left";
  pen.fillText(name, x + (fitsLeft ? -5 : 9), y - 6);
}

/**
 * Draws the index of free blocks, and returns whether arrows had to be left out.
 * @param {Sheet} sheet
 * @param {number | undefined} hovered the start of the block under the pointer
 */
export function drawIndex(sheet, hovered) {
  const { pen, grid, scene } = sheet;
  const { kind, start, a, b } = scene.run.pieces;
  const { header, index } = scene.run;
  pen.strokeStyle = pen.fillStyle = colour("text");
  pen.lineWidth = 1.25;
  if (scene.rover) drawFlag(pen, grid, scene.rover, "rover");
  if (!index) return false;
  const free = scene.pieces.filter((row) => kind[row] === Piece.FREE);
  const shown = free.filter((row) => grid.viewport.shows(start[row]));
  const tangle = shown.length > MOST_LINKED_BLOCKS;
  for (const row of shown.filter((at) => !tangle || start[at] === hovered)) {
    pen.setLineDash(index === "tree" ? [4, 3] : []);
    if (a[row]) drawArrow(sheet, start[row] + header, a[row]);
    pen.setLineDash([]);
    if (index === "tree" && b[row]) drawArrow(sheet, start[row] + header, b[row]);
  }
  if (!tangle && grid.roomy) drawEntries(sheet, free);
  return tangle;
}
