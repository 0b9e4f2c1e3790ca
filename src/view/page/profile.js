// The page of `snug profile`: memory over time, and who held it. encode.c writes its data.

import { noAmounts } from "view/callers.js";
import { colour, freshCanvas } from "view/canvas.js";
import { find, part, terms } from "view/dom.js";
import { Sites } from "view/sites.js";
import { unpack } from "view/unpack.js";
import { bytes } from "view/words.js";

/** @import { Callers } from "view/callers.js" */
/** @import { Table } from "view/unpack.js" */

/** @typedef {"peak" | "live" | "allocated"} Measure */

/**
 * @typedef {object} Profile
 * @property {string} command
 * @property {number} process
 * @property {number} rate
 * @property {Measure} opening
 * @property {Callers} callers
 * @property {Table<"microseconds" | "bytes">} curve the most that was live until the next row
 * @property {Table<"caller" | Measure | `${Measure}Blocks`>} stacks
 */

/** @type {[Measure, string][]} */
const MEASURES = [
  ["peak", "Held at the peak"],
  ["live", "Held at the end"],
  ["allocated", "Allocated in all"],
];
const MARGIN = { left: 72, right: 10, top: 8, bottom: 20 };

/** @type {Profile} */
const profile = await unpack(part("#profile").textContent ?? "");
const sites = new Sites(part("#holders"), profile.callers);
const chart = find("#curve", HTMLCanvasElement);

/** @param {Measure} measure */
function show(measure) {
  const { stacks } = profile;
  const amounts = noAmounts(profile.callers);
  stacks.caller.forEach((caller, row) => {
    amounts.bytes[caller] += stacks[measure][row];
    amounts.blocks[caller] += stacks[`${measure}Blocks`][row];
  });
  sites.draw(amounts);
  for (const [each] of MEASURES) part(`#${each}`).ariaPressed = String(each === measure);
}

function drawCurve() {
  const { pen, width, height } = freshCanvas(chart);
  const { microseconds: times, bytes: sizes } = profile.curve;
  const [end, most] = [Math.max(1, ...times), Math.max(1, ...sizes)];
  const [right, floor] = [width - MARGIN.right, height - MARGIN.bottom];
  /** @param {number} time */
  const x = (time) => MARGIN.left + ((right - MARGIN.left) * time) / end;
  /** @param {number} size */
  const y = (size) => floor - ((floor - MARGIN.top) * size) / most;
  pen.fillStyle = colour("payload");
  sizes.forEach((size, row) => {
    const from = Math.floor(x(times[row]));
    pen.fillRect(from, y(size), Math.ceil(x(times[row + 1] ?? end)) - from + 1, floor - y(size));
  });
  pen.fillStyle = colour("muted");
  pen.fillRect(x(0), floor, right - x(0), 1);
  pen.textAlign = "right";
  for (const share of [0, 0.5, 1]) {
    pen.fillText(bytes(Math.round(share * most)), x(0) - 6, y(share * most));
    pen.fillText(`${Number(((share * end) / 1e6).toPrecision(3))} s`, x(share * end), floor + 12);
  }
}

document.title = `${profile.command} · snug profile`;
part("h1").textContent = `Process ${profile.process}`;
part("#command").textContent = profile.command;
part("#summary").append(
  ...terms([
    ...MEASURES.map(([measure, title]) => [
      title,
      bytes(profile.stacks[measure].reduce((sum, size) => sum + size, 0)),
    ]),
    ["Estimated from", `a sample in ${bytes(profile.rate)}`],
  ]),
);
for (const [measure, title] of MEASURES)
  Object.assign(part(`#${measure}`), { textContent: title, onclick: () => show(measure) });
document.documentElement.className = matchMedia("(prefers-color-scheme: dark)").matches
  ? "dark"
  : "";
new ResizeObserver(drawCurve).observe(chart);
show(profile.opening);
