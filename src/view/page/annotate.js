// What is drawn over the map's colours: addresses, edges, labels, links, the rover and marks.

import { colour } from "view/canvas.js";
import { bucketOf } from "view/histogram.js";
import { Piece } from "view/history.js";
import { drawIndex } from "view/links.js";
import { bytes, hex } from "view/words.js";

/** @import { Grid } from "view/grid.js" */
/** @import { Scene } from "view/scene.js" */
/** @typedef {{text: string, x: number, y: number, ink: string, ground: string}} Label */
/** @typedef {{pen: CanvasRenderingContext2D, grid: Grid, scene: Scene, labels: Label[]}} Sheet */

// In CSS pixels: below these sizes, edges would hide the colours and text would not fit.
const NARROWEST_EDGED = 6;
const NARROWEST_LABELLED = 18;
const LOWEST_LABELLED = 13;

/** @param {Sheet} sheet */
function drawAddresses({ pen, grid }) {
  const { start, rows, rowBytes } = grid.viewport;
  pen.fillStyle = colour("muted");
  pen.textAlign = "right";
  for (let row = 0; row < rows; row += grid.pitch < 18 ? 4 : 1)
    pen.fillText(
      hex(start + row * rowBytes),
      grid.left - 6,
      grid.top(row) + (grid.pitch - grid.gap) / 2,
    );
}

/**
 * Notes the first of `choices` that fits in the range's widest box, to be written over any arrows.
 * @param {Sheet} sheet
 * @param {string[]} colours of the text, and of what is under it
 * @param {number} start
 * @param {number} size
 * @param {string[]} choices
 */
function label({ pen, grid, labels }, [ink, ground], start, size, choices) {
  const [box] = grid.boxes(start, size).sort((a, b) => b.width - a.width);
  if (!box || box.height < LOWEST_LABELLED) return;
  const text = choices.find((choice) => pen.measureText(choice).width + 2 < box.width);
  const [x, y] = [box.x + box.width / 2, box.y + box.height / 2 + 1];
  if (text) labels.push({ text, x, y, ink, ground });
}

/** @param {Sheet} sheet */
function drawLabels({ pen, labels }) {
  pen.textAlign = "center";
  for (const { text, x, y, ink, ground } of labels) {
    const { width } = pen.measureText(text);
    pen.fillStyle = colour(ground);
    pen.fillRect(x - width / 2 - 1, y - LOWEST_LABELLED / 2 - 1, width + 2, LOWEST_LABELLED);
    pen.fillStyle = colour(ink);
    pen.fillText(text, x, y);
  }
}

/**
 * Cuts a range off from its neighbours with lines of the page's colour.
 * @param {Grid} grid
 * @param {Path2D} edges
 * @param {number[]} addresses
 */
function cut(grid, edges, ...addresses) {
  for (const address of addresses.filter((at) => grid.viewport.shows(at))) {
    const { x, y } = grid.point(address);
    edges.rect(Math.round(x) - 1, y, 1, grid.pitch - grid.gap);
  }
}

/**
 * @param {Grid} grid
 * @param {number} start
 * @param {number} size
 */
function legible({ pixelsPerByte, viewport }, start, size) {
  return (
    size * pixelsPerByte >= NARROWEST_EDGED && start < viewport.end && start + size > viewport.start
  );
}

/**
 * @param {Sheet} sheet
 * @param {Path2D} edges
 */
function drawBlocks(sheet, edges) {
  const { grid, scene } = sheet;
  const { header, footer, blocks } = scene.run;
  const [onPayload, onTags, onPadding] = ["payload", "tags", "padding"].map((use) => [
    `on-${use}`,
    use,
  ]);
  for (let index = 0; index < scene.blocks.length; index++) {
    const row = scene.blocks[index];
    const size = scene.blockSize(row);
    const start = scene.blockStart(row);
    if (!legible(grid, start, size)) continue;
    cut(grid, edges, start, start + size);
    if (size * grid.pixelsPerByte < NARROWEST_LABELLED) continue;
    const [name, payload] = [`#${scene.history.blocks.id[row]}`, scene.history.blocks.size[row]];
    label(sheet, onPayload, blocks.address[row], payload, [`${name} · ${bytes(payload)}`, name]);
    const [paddingStart, paddingEnd] = [
      blocks.address[row] + payload,
      start + size - (blocks.slot[row] ? 0 : footer),
    ];
    label(sheet, onPadding, paddingStart, paddingEnd - paddingStart, ["padding", "pad"]);
    if (blocks.slot[row]) continue;
    label(sheet, onTags, start, header, [`header: ${size}, used`, `${size}, used`, `${size}`]);
    label(sheet, onTags, paddingEnd, footer, [`footer: ${size}, used`, `${size}, used`, `${size}`]);
  }
}

/**
 * A free block's tags count as free space, so they are only shaded.
 * @param {Sheet} sheet
 * @param {number} start
 * @param {number} size
 */
function drawFreeBlock(sheet, start, size) {
  const { pen, grid, scene } = sheet;
  const tag = 2 * scene.run.header * grid.pixelsPerByte < NARROWEST_EDGED ? 0 : scene.run.header;
  pen.fillStyle = colour("free-tags");
  for (const box of [...grid.boxes(start, tag), ...grid.boxes(start + size - tag, tag)])
    pen.fillRect(box.x, box.y, box.width, box.height);
  const onTag = ["text", "free-tags"];
  label(sheet, onTag, start, tag, [`header: ${size}, free`, `${size}, free`, `${size}`]);
  label(sheet, onTag, start + size - tag, tag, [`footer: ${size}`, `${size}`]);
  label(sheet, ["text", "free"], start + tag, size - 2 * tag, [
    `free · ${bytes(size)}`,
    bytes(size),
  ]);
}

/**
 * @param {Sheet} sheet
 * @param {Path2D} edges
 */
function drawPieces(sheet, edges) {
  const { grid, scene } = sheet;
  const { kind, start, size, a } = scene.run.pieces;
  for (const row of scene.pieces) {
    const [from, extent] = [start[row], size[row]];
    if (kind[row] === Piece.SUMMARY || !legible(grid, from, extent)) continue;
    cut(grid, edges, from, from + extent);
    if (kind[row] === Piece.FREE) {
      drawFreeBlock(sheet, from, extent);
    } else if (kind[row] !== Piece.SLAB) {
      const name = kind[row] === Piece.TOP ? "unused" : "bookkeeping";
      const colours = kind[row] === Piece.TOP ? ["muted", "free"] : ["on-control", "control"];
      label(sheet, colours, from, extent, [`${name} · ${bytes(extent)}`, name]);
    } else if (a[row] * grid.pixelsPerByte >= NARROWEST_EDGED) {
      for (let slot = from; slot < from + extent; slot += a[row]) cut(grid, edges, slot);
    }
  }
}

/**
 * Frames a range, wide enough to be seen however small it is.
 * @param {Sheet} sheet
 * @param {{start: number, size: number}} range
 * @param {string} stroke
 * @param {number[]} dashes
 */
function frame({ pen, grid }, { start, size }, stroke, dashes = []) {
  const outline = new Path2D();
  for (const { x, y, width, height } of grid.boxes(start, Math.max(1, size)))
    outline.rect(x - Math.max(0, 3 - width / 2), y, Math.max(6, width), height);
  pen.strokeStyle = colour("card");
  pen.lineWidth = 4;
  pen.stroke(outline);
  pen.strokeStyle = colour(stroke);
  pen.lineWidth = 2;
  pen.setLineDash(dashes);
  pen.stroke(outline);
  pen.setLineDash([]);
}

/** @param {Sheet} sheet */
function drawOperation(sheet) {
  const { pen, grid, scene } = sheet;
  /** @param {number} row */
  const range = (row) => ({ start: scene.blockStart(row), size: scene.blockSize(row) });
  const { marks, touched } = scene;
  if (touched.ended >= 0) frame(sheet, range(touched.ended), "text", [4, 3]);
  if (touched.made >= 0) frame(sheet, range(touched.made), "text");
  for (const mark of marks.toReversed())
    frame(sheet, mark, "fault", scene.fault && mark === marks[0] ? [] : [5, 3]);
  marks.forEach((mark, index) => {
    const [box] = grid.boxes(mark.start, Math.max(1, mark.size));
    if (!box) return;
    const y = index % 2 ? box.y + box.height - 14 : box.y;
    pen.fillStyle = colour("fault");
    pen.fillRect(box.x, y, 14, 14);
    pen.fillStyle = colour("card");
    pen.textAlign = "center";
    pen.fillText(String(index + 1), box.x + 7, y + 8);
  });
}

/**
 * Underlines the blocks of one of the histogram's buckets. Pixels are noted first, since a million
 * blocks may share a few thousand.
 * @param {Sheet} sheet
 * @param {number} bucket
 */
function markBucket({ pen, grid, scene }, bucket) {
  const { start, rows, rowBytes } = grid.viewport;
  const columns = Math.ceil(grid.width);
  const marked = new Uint8Array(rows * columns);
  /** @param {number} address */
  const pixel = (address) => Math.max(0, ((address - start) * columns) / rowBytes);
  for (const row of scene.blocks) {
    const [from, size] = [scene.run.blocks.address[row], scene.history.blocks.size[row]];
    if (bucketOf(size) === bucket) marked.fill(1, pixel(from), Math.ceil(pixel(from + size)));
  }
  const height = Math.max(3, (grid.pitch - grid.gap) / 4);
  pen.fillStyle = colour("marked");
  marked.forEach((set, at) => {
    const bottom = (Math.floor(at / columns) + 1) * grid.pitch;
    if (set) pen.fillRect(grid.left + (at % columns), bottom - height, 1, height);
  });
}

/**
 * Returns whether arrows had to be left out.
 * @param {Sheet} sheet
 * @param {{start: number, size: number} | null} hovered
 * @param {number} bucket of the histogram, or -1
 */
export function annotate(sheet, hovered, bucket) {
  drawAddresses(sheet);
  const edges = new Path2D();
  drawPieces(sheet, edges);
  drawBlocks(sheet, edges);
  sheet.pen.fillStyle = colour("card");
  sheet.pen.fill(edges);
  if (bucket >= 0) markBucket(sheet, bucket);
  const tangle = drawIndex(sheet, hovered?.start);
  drawLabels(sheet);
  drawOperation(sheet);
  if (hovered) frame(sheet, hovered, "muted");
  return tangle;
}
