// One allocator's part of the page: what it did, its map, and where its waste is.

import { annotate } from "view/annotate.js";
import { freshCanvas } from "view/canvas.js";
import { find, make, part, terms } from "view/dom.js";
import { within } from "view/history.js";
import { Grid } from "view/grid.js";
import { paintHeap } from "view/raster.js";
import { Scene, Use } from "view/scene.js";
import { bytes, count, describe, exactBytes, hex, narrate, percent } from "view/words.js";

/** @import { HeapHistory, Run } from "view/history.js" */
/** @import { Viewport } from "view/viewport.js" */

const USE_NAMES = [
  "Payload",
  "Padding",
  "Tags",
  "Bookkeeping",
  "Free slots",
  "Free",
  "Not payload",
];
const USE_CLASSES = Object.keys(Use).map((use) => use.toLowerCase());

export class Pane {
  /**
   * @param {HeapHistory} history
   * @param {Run} run
   * @param {Viewport} viewport
   */
  constructor(history, run, viewport) {
    const template = find("#pane", HTMLTemplateElement).content;
    this.element = document.importNode(part(".pane", template), true);
    this.canvas = find("canvas", HTMLCanvasElement, this.element);
    this.scene = new Scene(history, run, 0);
    this.grid = new Grid(viewport, 0, 0);
    this.hasSlabs = run.blocks.slot.includes(1);
    /** @type {MouseEvent | null} the last move, while the pointer is over the map */
    this.pointer = null;
    part("h2", this.element).textContent = run.name;
    part(".score", this.element).textContent = run.fault
      ? `fails at operation ${count(run.fault.op)}`
      : `${percent(history.peakBytes, run.heapSize)} utilization over the whole trace, in ${bytes(run.heapSize)}`;
  }

  /** @param {number} moment */
  moveTo(moment) {
    this.scene = new Scene(this.scene.history, this.scene.run, moment);
  }

  /**
   * @param {MouseEvent} event
   * @param {Viewport} viewport
   */
  addressAt(event, viewport = this.grid.viewport) {
    const { canvas } = this;
    const { left, top } = canvas.getBoundingClientRect();
    const grid = new Grid(viewport, canvas.clientWidth, canvas.clientHeight);
    return grid.address(event.clientX - left, event.clientY - top);
  }

  /** The address at which this moment's operation acted, if it did. */
  action() {
    if (this.scene.fault) return this.scene.fault.marks.at(0)?.start;
    const { made, ended } = this.scene.touched;
    return made < 0 && ended < 0 ? undefined : this.scene.blockStart(made < 0 ? ended : made);
  }

  /**
   * @param {Viewport} viewport
   * @param {number} bucket of the histogram, whose blocks are marked; or -1
   */
  draw(viewport, bucket) {
    this.#showStep();
    const { pen, width, height } = freshCanvas(this.canvas);
    const scene = this.scene;
    const grid = (this.grid = new Grid(viewport, width, height));
    const totals = paintHeap(pen, scene, grid);
    const hovered = this.pointer && describe(scene, this.addressAt(this.pointer));
    const tangle = annotate({ pen, grid, scene, labels: [] }, hovered, bucket);
    this.#showWaste(totals);
    this.#showTip(hovered);
    part(".key", this.element).textContent = this.#key(tangle);
    return totals[Use.PAYLOAD];
  }

  #showStep() {
    const { fault, marks } = this.scene;
    const sentence = part(".sentence", this.element);
    sentence.classList.toggle("fault", fault !== null);
    sentence.textContent = narrate(this.scene);
    const items = marks.map(({ start, size, label }) =>
      make("li", "", `${label}: ${exactBytes(size)} at ${hex(start)}`),
    );
    const list = part(".marks", this.element);
    list.dataset.when = fault ? "" : `At the fault, in operation ${this.scene.run.fault?.op}:`;
    list.replaceChildren(...items);
  }

  /** @param {Float64Array} totals */
  #showWaste(totals) {
    const { heapSize, background, transparent, linked } = this.scene;
    const uses = Object.values(Use).filter(
      (use) =>
        use === Use.PAYLOAD ||
        use === background ||
        (transparent && use < Use.FREE && (use !== Use.SLOTS || (this.hasSlabs && linked))),
    );
    const bars = uses.map((use) => {
      const bar = make("div", USE_CLASSES[use]);
      bar.style.flexGrow = String(totals[use]);
      return bar;
    });
    const entries = uses.map((use) =>
      make(
        "li",
        "",
        make("i", USE_CLASSES[use]),
        use === Use.FREE && this.hasSlabs && !linked ? "Free and slots " : `${USE_NAMES[use]} `,
        make("b", "", percent(totals[use], heapSize)),
        make("span", "", ` ${bytes(totals[use])}`),
      ),
    );
    part(".bar", this.element).replaceChildren(...bars);
    part(".waste", this.element).replaceChildren(...entries);
  }

  /** @param {ReturnType<typeof describe>} description */
  #showTip(description) {
    const tip = part(".tip", this.element);
    tip.hidden = !description;
    if (!description || !this.pointer) return;
    tip.replaceChildren(
      make("b", "", description.title),
      make("dl", "", ...terms(description.facts)),
    );
    const { clientX, clientY } = this.pointer;
    const below = clientY + 18 + tip.offsetHeight < innerHeight;
    tip.style.left = `${Math.max(0, Math.min(clientX + 14, innerWidth - tip.offsetWidth - 20))}px`;
    tip.style.top = `${below ? clientY + 18 : clientY - 10 - tip.offsetHeight}px`;
  }

  /**
   * What the arrows mean, or why there are none.
   * @param {boolean} tangle
   */
  #key(tangle) {
    const { history, run, moment, detailed } = this.scene;
    if (!detailed) return "";
    if (!run.transparent) return "Only this allocator's payloads are known, not its tags.";
    if (!within(history.linked, moment))
      return `Free blocks, slabs and bookkeeping are drawn for operations ${count(history.linked.first)} to ${count(history.linked.last)} (see --at).`;
    if (tangle) return "Too many links to draw: zoom in, or point at a free block.";
    if (run.index === "tree")
      return "Arrows lead to children: dashed to the left, solid to the right.";
    return run.index ? "Arrows lead to the next block of a free list." : "";
  }
}
