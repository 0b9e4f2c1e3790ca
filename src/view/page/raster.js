// The colours of the map. Each column of pixels in a row stands for some bytes, and is a small
// stacked bar of their uses. So one method draws a gigabyte and a single tag, and no block is too
// small to count.

import { colour } from "view/canvas.js";
import { Use } from "view/scene.js";

/** @import { Grid } from "view/grid.js" */
/** @import { Scene } from "view/scene.js" */

const USES = Object.keys(Use).length;

/**
 * For each column and use, the share of the column's bytes; and each use's bytes in the whole heap.
 * @param {Scene} scene
 * @param {Grid} grid
 * @param {number} columns in a row
 */
function measure(scene, { viewport }, columns) {
  const cells = columns * viewport.rows;
  const cellsPerByte = columns / viewport.rowBytes;
  const origin = viewport.start;
  const shares = new Float32Array(cells * USES);
  const totals = new Float64Array(USES);
  /** @type {Parameters<Scene["survey"]>[0]} */
  const claim = (use, start, size, share) => {
    totals[use] += size * share;
    let from = (start - origin) * cellsPerByte;
    let to = from + size * cellsPerByte;
    if (to <= 0 || from >= cells) return;
    if (from < 0) from = 0;
    if (to > cells) to = cells;
    let cell = from | 0;
    for (; cell + 1 < to; from = ++cell) shares[cell * USES + use] += (cell + 1 - from) * share;
    shares[cell * USES + use] += (to - from) * share;
  };
  scene.survey(claim);
  if (!scene.linked) totals[Use.CONTROL] = scene.overhead;
  totals[scene.background] = Math.max(
    0,
    totals.reduce((rest, used) => rest - used, scene.heapSize),
  );
  return {
    shares,
    totals: totals.map(Math.round),
    heapCells: (scene.heapSize - origin) * cellsPerByte,
  };
}

/** Each use's colour as a pixel of an ImageData. */
function palette() {
  const channels = Object.keys(Use).flatMap((use) => {
    const rgb = parseInt(colour(use.toLowerCase()).slice(1), 16);
    return [rgb >> 16, (rgb >> 8) & 255, rgb & 255, 255];
  });
  return new Uint32Array(Uint8Array.from(channels).buffer);
}

/**
 * Paints the heap, and returns the bytes of each use.
 * @param {CanvasRenderingContext2D} pen
 * @param {Scene} scene
 * @param {Grid} grid
 */
export function paintHeap(pen, scene, grid) {
  const columns = Math.ceil(grid.width * devicePixelRatio);
  const height = Math.ceil((grid.pitch - grid.gap) * devicePixelRatio);
  const { shares, totals, heapCells } = measure(scene, grid, columns);
  const colours = palette();
  // Where a tag is wider than a pixel, a column on an edge is all of one side's colour.
  const sharp = 2 * columns >= grid.viewport.rowBytes;
  const image = pen.createImageData(columns, height);
  const pixels = new Uint32Array(image.data.buffer);
  for (let row = 0; row < grid.viewport.rows && row * columns < heapCells; row++) {
    pixels.fill(0);
    for (let x = 0, cell = row * columns; x < columns && cell + 0.5 < heapCells; x++, cell++) {
      let y = height - 1;
      for (let use = 0, filled = 0; use < Use.FREE; use++) {
        filled += Math.max(0, shares[cell * USES + use]);
        const reach = height * (sharp ? Math.round(filled) : filled);
        for (; y >= 0 && height - y - 0.5 < reach; y--) pixels[y * columns + x] = colours[use];
      }
      for (; y >= 0; y--) pixels[y * columns + x] = colours[scene.background];
    }
    pen.putImageData(image, grid.left * devicePixelRatio, grid.top(row) * devicePixelRatio);
  }
  return totals;
}
