// Live bytes against each allocator's heap size, over the whole trace.

import { colour, freshCanvas } from "view/canvas.js";
import { bytes, count } from "view/words.js";

/** @import { HeapHistory } from "view/history.js" */

const MARGIN = { left: 66, right: 10, top: 8, bottom: 20 };

// Lines differ in pattern as well as in colour.
const DASHES = [[], [7, 3], [2, 3]];

/** @param {number} index of a run */
export const lineStyle = (index) => ({
  stroke: `line-${index % 4}`,
  pattern: index % DASHES.length,
});

/**
 * @param {HTMLCanvasElement} canvas
 * @param {HeapHistory} history
 * @param {number} clientX
 */
export function momentAt(canvas, history, clientX) {
  const { left, width } = canvas.getBoundingClientRect();
  return (history.length * (clientX - left - MARGIN.left)) / (width - MARGIN.left - MARGIN.right);
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {HeapHistory} history
 * @param {number} extent the largest heap
 * @param {number} now
 */
export function drawTimeline(canvas, history, extent, now) {
  const { pen, width, height } = freshCanvas(canvas);
  const floor = height - MARGIN.bottom;
  const ceiling = Math.max(extent, history.peakBytes);
  /** @param {number} moment */
  const x = (moment) =>
    MARGIN.left + ((width - MARGIN.left - MARGIN.right) * moment) / history.length;
  /** @param {number} size */
  const y = (size) => floor - ((floor - MARGIN.top) * size) / ceiling;
  /** @param {Float64Array} sizes */
  const traceSteps = (sizes) => {
    pen.beginPath();
    sizes.forEach((size, row) => {
      pen.lineTo(x(history.curve.moment[row]), y(sizes[Math.max(0, row - 1)]));
      pen.lineTo(x(history.curve.moment[row]), y(size));
    });
  };

  if (history.frameInterval) {
    pen.fillStyle = colour("free");
    pen.fillRect(
      x(history.detail.first),
      MARGIN.top,
      x(history.detail.last) - x(history.detail.first),
      floor - MARGIN.top,
    );
  }
  traceSteps(history.curve.live);
  pen.lineTo(x(history.length), floor);
  pen.fillStyle = colour("payload");
  pen.fill();
  pen.lineWidth = 1.5;
  history.runs.forEach((run, index) => {
    const { stroke, pattern } = lineStyle(index);
    traceSteps(run.curve.heap);
    pen.strokeStyle = colour(stroke);
    pen.setLineDash(DASHES[pattern]);
    pen.stroke();
    pen.fillStyle = colour("fault");
    if (run.fault) pen.fillRect(x(run.fault.op) - 2, MARGIN.top, 4, floor - MARGIN.top);
  });

  pen.fillStyle = colour("muted");
  pen.fillRect(x(0), floor, x(history.length) - x(0), 1);
  pen.textAlign = "right";
  for (const size of [0, ceiling / 2, ceiling])
    pen.fillText(bytes(Math.round(size)), x(0) - 6, y(size));
  pen.fillText(count(history.length), x(history.length), floor + 12);
  pen.textAlign = "center";
  const unit = 10 ** Math.floor(Math.log10(history.length / 2));
  const tick = [1, 2, 5, 10, 20]
    .map((times) => Math.ceil(times * unit))
    .find((step) => x(step) - x(0) > 90);
  for (let at = 0; tick && x(at) < x(history.length) - 110; at += tick)
    pen.fillText(count(at), x(at), floor + 12);

  pen.fillStyle = colour("card");
  pen.fillRect(x(now) - 2, 0, 4, floor);
  pen.fillStyle = colour("text");
  pen.fillRect(x(now) - 1, 0, 2, floor);
  pen.beginPath();
  pen.arc(x(now), 5, 5, 0, 2 * Math.PI);
  pen.fill();
}
