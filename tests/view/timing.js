// Usage: node tests/view/timing.js TRACE [OPTION]...
// Prints the size of a trace's page, the time that it takes to open, and the time for a frame while
// the timeline is scrubbed.

import { statSync } from "node:fs";
import { resolve } from "node:path";
import { browser, draw, open } from "./browser.js";

const JUMPS = 100;

const [trace, ...options] = process.argv.slice(2);
const path = draw([resolve(trace), ...options]);
const page = await open(path);
const opening = await page.evaluate(() => performance.now());
const frames = await page.evaluate(async (jumps) => {
  const field = /** @type {HTMLInputElement} */ (document.querySelector("#moment"));
  const times = [];
  for (let jump = 1; jump <= jumps; jump++) {
    const start = performance.now();
    field.value = String((Number(field.max) * jump) / jumps);
    field.dispatchEvent(new Event("change"));
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    times.push(performance.now() - start);
  }
  return times.sort((a, b) => a - b).map(Math.round);
}, JUMPS);
await browser.close();
console.log(
  `${(statSync(path).size / 1e6).toFixed(1)} MB, opens in ${Math.round(opening)} ms;`,
  `a frame takes ${frames[JUMPS / 2]} ms (median), ${frames.at(-1)} ms (worst)`,
);
