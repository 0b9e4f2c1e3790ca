// The page of snug view, used as a person would use it.

import assert from "node:assert/strict";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { after, afterEach, test } from "node:test";
import { fileURLToPath } from "node:url";
import { moment, pixelsOf, press, spot } from "./actions.js";
import { browser, draw, folder, open, settle, snug } from "./browser.js";

/** @import { Page } from "playwright-core" */

after(() => browser.close());
afterEach(() => Promise.all(browser.contexts().map((context) => context.close())));

/** @param {string} path */
const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const SHORT = here("../../examples/short.rep");
const shortPage = draw([SHORT, "--strategy", "explicit-lifo"]);

test("it opens on a summary and the peak", async () => {
  const page = await open(shortPage);
  assert.equal(await moment(page), 8);
  assert.match(
    await page.innerText("#summary"),
    /20\s+Peak\s+406 B at operation 8.*238 B in 3 blocks/s,
  );
  assert.match(await page.innerText(".waste"), /Payload .*406 B\s+Padding .*Tags .*32 B/s);
  assert.equal(
    await page.getAttribute("#histogram > button:nth-child(4)", "title"),
    "Up to 64 B: 137 B at the peak, 137 B in 3 blocks now",
  );
  assert(await page.isHidden("#notice"));
});

test("keys and buttons step, and each step is told in words", async () => {
  const page = await open(shortPage);
  await press(page, "Shift+ArrowRight");
  assert.equal(await page.textContent("#call"), "free(#8)");
  assert.match(
    await page.innerText(".sentence"),
    /^Freed 50 B at 0x\w+, merged with both neighbours into 256 B$/,
  );
  await press(page, "ArrowLeft", "ArrowLeft");
  assert.equal(await page.textContent("#call"), "realloc(#0, 200)");
  assert.equal(await page.textContent("#line"), "trace line 18");
  const buttons = { first: 0, forward: 1, last: 20, back: 19, peak: 8 };
  for (const [id, expected] of Object.entries(buttons)) {
    await page.click(`#${id}`);
    await settle(page);
    assert.equal(await moment(page), expected);
  }
  await press(page, "End", "ArrowRight");
  assert.equal(await moment(page), 20);
});

test("the page and the terminal say the same", async () => {
  const page = await open(shortPage, { fragment: "#op=0" });
  const lines = snug(["view", SHORT, "--strategy", "explicit-lifo"]).split("\n");
  for (let step = 0; step < 20; step++) {
    await press(page, "ArrowRight");
    assert.equal(await page.textContent(".sentence"), lines[2 * step].slice(19));
  }
});

test("the timeline is scrubbed by dragging, and plays to the end", async () => {
  const page = await open(shortPage);
  await page.mouse.move(...(await spot(page, "#timeline", 0.1, 0.5)));
  await page.mouse.down();
  await page.mouse.move(...(await spot(page, "#timeline", 0.76, 3)), { steps: 4 });
  await page.mouse.up();
  await settle(page);
  assert.equal(await moment(page), 15);
  await page.selectOption("#speed", "30");
  await press(page, " ");
  await page.waitForURL(/#op=20$/);
  assert.equal(await page.textContent("#play"), "Play");
});

test("the pointer shows a block's details, and zooms to its tags", async () => {
  const page = await open(shortPage);
  const where = await spot(page, ".pane canvas", 0.9, 0.15);
  await page.mouse.move(...where);
  await settle(page);
  assert.match(
    await page.innerText(".tip"),
    /Block #1\s+Payload\s+100 B.*Header\s+4 B.*at operation 9/s,
  );
  const tagsBefore = (await pixelsOf(page, "tags")) / 8;
  for (let notch = 0; notch < 4; notch++) await page.mouse.wheel(0, -100);
  await page.waitForSelector("#scale:text('32 B a row')");
  assert((await pixelsOf(page, "tags")) > 3 * tagsBefore);
  await press(page, "0");
  await page.mouse.dblclick(...where);
  await page.waitForURL(/zoom=1&at=0x/);
});

test("the URL's fragment keeps the position, and nonsense in it does no harm", async () => {
  const page = await open(shortPage);
  await press(page, "End", "+", "+", "ArrowUp");
  await page.waitForURL(/#op=20&zoom=2&at=0x\w+$/);
  const again = await open(shortPage, { fragment: new URL(page.url()).hash });
  assert.deepEqual(
    await again.locator(".pane").screenshot(),
    await page.locator(".pane").screenshot(),
  );
  assert.equal(await moment(await open(shortPage, { fragment: "#op=x&zoom=1e9&at=-Infinity" })), 8);
  assert.equal(await moment(await open(shortPage, { fragment: "#op=1e99" })), 20);
});

test("the theme follows the system, and a button changes it", async () => {
  const page = await open(shortPage, { colorScheme: "dark" });
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  assert.equal(await background(), "rgb(15, 18, 22)");
  await page.click("#theme");
  await settle(page);
  assert.equal(await background(), "rgb(243, 244, 246)");
  assert((await pixelsOf(page, "payload")) > 10000);
});

test("links are drawn for lists and trees, and a flag for the rover", async () => {
  /** @param {string} strategy */
  const ink = async (strategy) =>
    pixelsOf(
      await open(draw([SHORT, "--strategy", strategy]), {
        fragment: "#op=11",
        deviceScaleFactor: 2,
      }),
      "text",
    );
  const plain = await ink("implicit-first"); // all place these blocks alike
  assert((await ink("implicit-next")) > plain + 100);
  assert((await ink("explicit-address")) > plain + 1000);
  assert((await ink("tree")) > plain + 1000);
});

test("names and command lines stay text", async () => {
  const name = "<img src=x onerror=alert(1)>{size}$&.rep";
  const comment = "</script><script>alert(1)</script><!-- \"' \\u003c é";
  writeFileSync(join(folder, name), `snug-trace 1\n# ${comment}\na 0 0\n`);
  const page = await open(draw([name]));
  assert.equal(await page.textContent("h1"), name);
  assert.equal(await page.textContent("#command"), comment);
});

/**
 * At some moments with links, the bytes that no block or piece covers exactly once.
 * @param {Page} page
 */
function miscoveredBytes(page) {
  return page.evaluate(async () => {
    const { Piece, unpackHistory } = await import("view/history.js");
    const { Scene } = await import("view/scene.js");
    const history = await unpackHistory(document.querySelector("#history")?.textContent ?? "");
    const { first, last } = history.linked;
    return history.runs.map((run) => {
      let wrong = 0;
      for (let at = first; at <= last; at += Math.ceil((last - first) / 7)) {
        const scene = new Scene(history, run, at);
        const cover = new Int8Array(scene.heapSize + 64).fill(1, scene.heapSize);
        /** @type {(start: number, size: number, times: number) => void} */
        const add = (start, size, times) => {
          for (let byte = start; byte < start + size; byte++) cover[byte] += times;
        };
        for (const row of scene.pieces)
          if (run.pieces.kind[row] === Piece.FREE || run.pieces.kind[row] === Piece.TOP)
            add(run.pieces.start[row], run.pieces.size[row], 1);
        scene.survey((_, start, size, share) => add(start, size, share));
        wrong += cover.filter((times) => times !== 1).length;
      }
      return wrong;
    });
  });
}

test("under every strategy, blocks and pieces tile the heap", async () => {
  const trace = snug(["gen", "phases", "--ops", "6000"]);
  const rest = "m 9000 100 256\nr 9000 5000\nc 9001 0\nw 9000 1\nr 9000 10\nr 9000 0\nf -1\n";
  writeFileSync(join(folder, "mixed.rep"), trace.replace(/^(?=a )/m, rest));
  for (const settings of [[], ["--textbook", "--defer-coalescing", "--rules", "modern"]])
    for (const at of ["1", "3000"]) {
      const page = await open(draw(["mixed.rep", "--strategy", "all", "--at", at, ...settings]));
      assert.deepEqual(await miscoveredBytes(page), Array(9).fill(0));
      assert.equal(await page.locator(".pane").count(), 9);
    }
});

/**
 * The payload that is live after some of a trace's operations, in KiB.
 * @param {string} name
 * @param {number} ops
 */
function liveKib(name, ops) {
  const sizes = new Map();
  for (const line of readFileSync(join(folder, name), "utf8")
    .split("\n")
    .slice(2, 2 + ops)) {
    const [, id, size = 0] = line.split(" ");
    sizes.set(id, Number(size));
  }
  return [...sizes.values()].reduce((sum, size) => sum + size) / 1024;
}

/**
 * @param {Page} page
 * @param {string} name
 */
async function assertLiveBytes(page, name) {
  const [number, unit] = (await page.innerText("#live")).split(" ");
  const shown = Number(number.replace(",", "")) * (unit === "MiB" ? 1024 : 1);
  assert(Math.abs(shown / liveKib(name, await moment(page)) - 1) < 0.005);
}

test("a million operations make a page under 10 MB with every step in it", async () => {
  snug(["gen", "random", "--ops", "1000000", "-o", "million.rep"]);
  const path = draw(["million.rep"]);
  assert(statSync(path).size < 1e7);
  const page = await open(path, { fragment: "#op=123456" });
  await press(page, "ArrowRight");
  assert.equal(await page.textContent("#line"), "trace line 123,459");
  await assertLiveBytes(page, "million.rep");
  assert(await page.isHidden("#notice"));
});

test("a longer trace is summarized, and the page says so", async () => {
  snug(["gen", "phases", "--ops", "1500000", "-o", "long.rep"]);
  const page = await open(draw(["long.rep", "--at", "1200000"]));
  assert.match(await page.innerText("#notice"), /summarized.*Every block is shown for operations/);
  assert.equal(await page.textContent("#line"), "trace line 1,200,002");
  await assertLiveBytes(page, "long.rep");
  await press(page, "Home", "]", "ArrowRight");
  assert.match(await page.innerText(".sentence"), /summary frame/);
  await assertLiveBytes(page, "long.rep");
  await press(page, "End");
  assert.equal(await moment(page), 1500000);
  await press(page, "p");
  const peak = `${await page.innerText("#live")} at operation ${(await moment(page)).toLocaleString("en-US")}`;
  assert((await page.innerText("#summary")).includes(peak));
});

test("a strategy that runs out of memory stops while the others go on", async () => {
  writeFileSync(join(folder, "odd.rep"), "a 0 600\na 1 600\na 2 600\nf 0\n");
  const page = await open(draw(["odd.rep", "--strategy", "buddy,tree", "--heap-limit", "2K"], 1));
  assert.match(await page.innerText(".fault"), /^Out of memory/);
  await press(page, "End");
  assert.match(await page.locator(".sentence").nth(1).innerText(), /^Freed 600 B/);
});

/**
 * A solution that never frees, and gives out each block from this many bytes before the heap's end.
 * @param {string} overlap a C expression of `size`
 */
function solution(overlap) {
  const code = `#include "memlib.h"
    #include <string.h>
    int mm_init(void) { return 0; }
    void mm_free(void *block) {}
    void *mm_malloc(size_t size) { return (char *)mem_sbrk((size + 15) & ~7) - (${overlap}); }
    void *mm_realloc(void *old, size_t size) { return memmove(mm_malloc(size), old, size); }`;
  writeFileSync(join(folder, "mm.c"), code);
  return ["--mm", "mm.c", SHORT];
}

test("a sound mm.c is drawn beside a strategy", async () => {
  const page = await open(draw([...solution("0"), "--strategy", "tree"]));
  assert.deepEqual(await page.locator(".pane h2").allTextContents(), ["mm.c", "tree"]);
  assert.equal(await moment(page), 8);
  assert.match(await page.innerText(".waste"), /Payload .* 406 B\s+Not payload .* 82 B/);
  assert(await page.isHidden("#fault"));
});

test("an mm.c with tags has them drawn, and its free list too", async () => {
  const layout = join(SHORT, "../../tests/lab/layouts/explicit.c");
  const page = await open(draw(["--mm", layout, SHORT, "--at", "11"]));
  assert.match(await page.innerText(".waste"), /Tags .* 40 B/);
  assert.match(await page.innerText(".pane"), /Arrows lead to the next block of a free list/);
});

test("a failing mm.c opens on its fault, with the blocks marked", async () => {
  const page = await open(draw(solution("size == 64 ? 16 : 0"), 1));
  assert.equal(await page.textContent("#call"), "#3 = malloc(64)");
  assert.match(await page.innerText(".fault"), /overlaps the live block 2/);
  assert.deepEqual(await page.locator(".marks li").allTextContents(), [
    "The block that the call returned: 64 B at 0xb0",
    "Block #2, live since operation 3: 24 B at 0xa0",
  ]);
  assert((await pixelsOf(page, "fault")) > 500);
  await press(page, "ArrowLeft");
  assert((await pixelsOf(page, "fault")) > 300);
  assert.equal(await page.locator(".marks li").count(), 2);
  assert.match(await page.innerText(".sentence"), /^Allocated 24 B/);
  await press(page, "End");
  assert.match(await page.innerText(".sentence"), /^It never got this far/);
  assert.equal(await pixelsOf(page, "fault"), 0);
  await press(page, "f");
  assert.equal(await moment(page), 4);
});

test("a block far outside the heap is listed, and the map keeps its scale", async () => {
  const page = await open(draw(solution("size == 64 ? -(1L << 30) : 0"), 1));
  assert.match(await page.innerText(".marks"), /64 B at 0x400000c0/);
  assert.equal(await page.textContent("#scale"), "48 B a row");
});

test("a trace that allocates nothing has a page too", async () => {
  writeFileSync(join(folder, "null.rep"), "f -1\n");
  const page = await open(draw(["null.rep"]));
  assert.equal(await page.textContent("#call"), "free(NULL)");
});

test("with too many live blocks to keep, there are only summary frames", async () => {
  const share = Math.floor(2 ** 20 / 12);
  writeFileSync(
    join(folder, "many.rep"),
    Array.from({ length: share }, (_, id) => `a ${id} 16\n`).join(""),
  );
  const page = await open(draw(["many.rep", "--strategy", Array(12).fill("snug").join()]));
  assert.match(await page.innerText("#notice"), /Too many blocks are live/);
  assert.equal(await page.innerText("#live"), "1.33 MiB");
  await press(page, "Home", "ArrowRight");
  assert.match(await page.innerText(".sentence"), /summary frame/);
});

test("an mm.c's operations are numbered as in the file, with free(NULL)", async () => {
  solution("size == 64 ? 16 : 0");
  writeFileSync(join(folder, "nulls.rep"), "f -1\na 0 24\nf -1\nf -1\na 1 64\n");
  const page = await open(draw(["--mm", "mm.c", "nulls.rep"], 1));
  assert.equal(await moment(page), 5);
  assert.match(await page.innerText(".marks"), /live since operation 2/);
  await press(page, "ArrowLeft");
  assert.equal(await page.textContent("#call"), "free(NULL)");
});

test("far from the opening, the totals are those of a page that opens there", async () => {
  const ids = Array.from({ length: 60000 }, (_, id) => id);
  const calls = [...ids.map((id) => `a ${id} ${8 + (id % 40)}\n`), ...ids.map((id) => `f ${id}\n`)];
  writeFileSync(join(folder, "slabs.rep"), calls.join(""));
  const far = draw(["slabs.rep"]);
  /** @param {Page} page */
  const totals = async (page) =>
    (
      await page.locator(".bar > div").evaluateAll((bars) => bars.map((bar) => bar.style.flexGrow))
    ).map(Number);
  for (const op of ["700", "41234", "119990"]) {
    const near = await totals(await open(draw(["slabs.rep", "--at", op])));
    const page = await open(far, { fragment: `#op=${op}` });
    const shown = await totals(page);
    assert.deepEqual(shown.slice(0, 4), near.slice(0, 4));
    assert(Math.abs(shown[4] / (near[4] + near[5]) - 1) < 1e-4);
    assert.match(await page.innerText(".waste"), /Free and slots/);
  }
});

test("a moving realloc tells of the merge that it causes", () => {
  writeFileSync(join(folder, "move.rep"), "a 0 40\na 1 40\na 2 40\nf 0\nr 1 400\n");
  assert.match(
    snug(["view", "move.rep", "--strategy", "explicit-lifo"]),
    /moved 40 B.*the old block was freed, merged with the previous block into 96 B/,
  );
});

test("a bar of the histogram marks its blocks", async () => {
  const page = await open(shortPage);
  assert.equal(await pixelsOf(page, "marked"), 0);
  await page.click("#histogram > button:nth-child(4)");
  await settle(page);
  assert((await pixelsOf(page, "marked")) > 1000);
});

test("the wheel keeps a small block under the pointer", async () => {
  const page = await open(draw([here("../../traces/perl.rep.gz")]));
  await page.mouse.move(...(await spot(page, ".pane canvas", 0.71, 0.43)));
  await settle(page);
  const before = await page.innerText(".tip");
  for (let notch = 1; notch <= 10; notch++) {
    await page.mouse.wheel(0, -100);
    await page.waitForURL(new RegExp(`zoom=${notch}&`));
  }
  assert.equal(await page.innerText(".tip"), before);
});

test("the keys still step after the field, the menu or a button was used", async () => {
  const page = await open(shortPage);
  await page.fill("#moment", "1");
  await page.mouse.move(...(await spot(page, ".pane canvas", 0.5, 0.5)));
  await settle(page);
  await press(page, "2", "Enter", "ArrowRight");
  assert.equal(await moment(page), 13);
  await page.focus("#speed");
  await press(page, "ArrowRight");
  assert.equal(await moment(page), 14);
  await page.click("#first");
  await press(page, " ");
  await page.waitForURL(/#op=[1-9]/);
});

test("small screens show the figures and the heap, and a tap's details stay", async () => {
  const pair = draw([SHORT, "--strategy", "explicit-lifo,snug"]);
  const laptop = await open(pair, { viewport: { width: 1280, height: 720 } });
  assert((await spot(laptop, ".waste", 0, 1))[1] < 720);
  const phone = await open(pair, { viewport: { width: 390, height: 664 }, hasTouch: true });
  const where = await spot(phone, ".pane canvas", 0.5, 0.3);
  assert(where[1] < 664);
  await phone.touchscreen.tap(...where);
  await settle(phone);
  assert(await phone.locator(".tip").first().isVisible());
});

const LEAKER = join(dirname(process.env.SNUG ?? ""), "tests/profile/sites/leaker");

test("a recording shows who holds the heap, and who allocated a block", async () => {
  snug(["record", "-o", "leak.rep", "--", LEAKER, "leak", "2000", "malloc", "20000"]);
  const page = await open(draw(["leak.rep"]), { fragment: "#op=1e9" });
  assert.match(await page.innerText(".sites tr:nth-child(2)"), /19.5 KiB.*10\s+leak_one.*serve/s);
  await page.mouse.move(...(await spot(page, ".pane canvas", 0.5, 0.45)));
  await settle(page);
  assert.match(
    await page.innerText(".tip"),
    /Allocated in\s+leak_one · leaker.c:\d+\s+from\s+serve/,
  );
  await press(page, "Home", "ArrowRight");
  await page.waitForSelector(".flame :text('use_briefly')");
});

test("a profile's page has a table, a flame graph and a curve", async () => {
  const path = join(folder, "profile.html");
  snug(["profile", "-o", path, "--", LEAKER, "phases", "</script><b>"]);
  const page = await open(path);
  assert.match(await page.innerText("#command"), /phases '<\/script><b>'$/);
  assert.match(await page.innerText(".sites tr:nth-child(2)"), /MiB.*fill\s+leaker.c/s);
  await page.click("#allocated");
  const width = async () => (await page.locator(".flame :text('leak_one')").boundingBox())?.width;
  assert(Number(await width()) < 100);
  await page.click(".flame :text('leak_one')");
  assert(Number(await width()) > 1000);
  assert((await pixelsOf(page, "payload", "#curve")) > 10000);
});
