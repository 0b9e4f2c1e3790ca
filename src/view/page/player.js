// The page's state, which is a moment and a viewport, and the drawing of it.

import { find, part } from "view/dom.js";
import { shownMoment } from "view/history.js";
import { Histogram } from "view/histogram.js";
import { Holders } from "view/holders.js";
import { Pane } from "view/pane.js";
import { drawTimeline } from "view/timeline.js";
import { Viewport } from "view/viewport.js";
import { bytes, callAt, hex } from "view/words.js";

/** @import { HeapHistory, Run } from "view/history.js" */

// Browsers refuse a page that rewrites its URL at every frame.
const URL_DELAY_MS = 150;
// The least that is framed around a fault, in bytes. More shows more neighbours, in less detail.
const FAULT_CONTEXT = 160;

/**
 * A run's heap, and any block at fault that is just past its end.
 * @param {Run} run
 */
function extentOf({ heapSize, fault }) {
  const near = fault?.marks.filter((mark) => mark.start <= 2 * heapSize) ?? [];
  return Math.max(heapSize, ...near.map((mark) => mark.start + mark.size));
}

export class Player {
  #frame = 0;
  #urlTimer = 0;
  #playTimer = 0;

  /** @param {HeapHistory} history */
  constructor(history) {
    this.history = history;
    this.moment = 0;
    this.viewport = new Viewport(
      Math.max(1, ...history.runs.map(extentOf)),
      history.runs.length > 1,
    );
    this.panes = history.runs.map((run) => new Pane(history, run, this.viewport));
    this.timeline = find("#timeline", HTMLCanvasElement);
    this.histogram = new Histogram(part("#histogram"), history, () => this.redraw());
    this.holders = history.callers && new Holders(history.callers);
    part("#panes").append(...this.panes.map((pane) => pane.element));
  }

  /**
   * Goes to a moment, and keeps its operation in sight.
   * @param {number} wanted
   * @param {number} direction in which to look if the history skips that moment
   */
  seek(wanted, direction = 0) {
    this.moment = shownMoment(this.history, wanted, direction);
    for (const pane of this.panes) pane.moveTo(this.moment);
    const action = this.viewport.zoom > 0 ? this.action() : undefined;
    this.look(action === undefined ? this.viewport : this.viewport.revealing(action));
  }

  /** The address of this moment's operation, in the pane under the pointer or else the first. */
  action() {
    return (this.panes.find((pane) => pane.pointer) ?? this.panes[0]).action();
  }

  /** @param {Viewport} viewport */
  look(viewport) {
    this.viewport = viewport;
    this.redraw();
    clearTimeout(this.#urlTimer);
    this.#urlTimer = window.setTimeout(() => {
      const place = viewport.zoom ? `&zoom=${viewport.zoom}&at=${hex(viewport.start)}` : "";
      window.history.replaceState(null, "", `#op=${this.moment}${place}`);
    }, URL_DELAY_MS);
  }

  /** Goes where the URL's fragment says, or else to the history's opening. */
  followUrl() {
    const fragment = new URLSearchParams(location.hash.slice(1));
    const [op, zoom, at] = ["op", "zoom", "at"].map((name) => Number(fragment.get(name) ?? NaN));
    this.seek(Number.isFinite(op) ? op : this.history.opening);
    const marks = this.panes
      .flatMap((pane) => pane.scene.fault?.marks ?? [])
      .filter(({ start }) => start >= 0 && start < this.viewport.extent);
    if (fragment.has("op") || marks.length === 0) {
      this.look(this.viewport.starting(zoom || 0, at || 0));
      return;
    }
    const from = Math.min(...marks.map(({ start }) => start));
    const to = Math.max(...marks.map(({ start, size }) => start + size));
    this.look(this.viewport.framing(from, Math.max(FAULT_CONTEXT, to - from)));
  }

  get playing() {
    return this.#playTimer !== 0;
  }

  /** @param {number} speed in operations per second */
  play(speed) {
    this.pause();
    if (this.moment === this.history.length) this.seek(0);
    const [from, began] = [this.moment, performance.now()];
    this.#playTimer = window.setInterval(() => {
      const due = Math.floor(from + (speed * (performance.now() - began)) / 1000);
      if (due > this.moment) this.seek(due);
      if (this.moment === this.history.length) this.pause();
    }, 1000 / 30);
  }

  pause() {
    clearInterval(this.#playTimer);
    this.#playTimer = 0;
    this.redraw();
  }

  redraw() {
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(() => this.#draw());
  }

  #draw() {
    const { history, moment, viewport } = this;
    const live = this.panes.map((pane) => pane.draw(viewport, this.histogram.marked));
    const furthest = this.panes.reduce((a, b) => (b.scene.moment > a.scene.moment ? b : a));
    const { scene } = furthest;
    drawTimeline(this.timeline, history, viewport.extent, moment);
    this.histogram.draw(scene);
    this.holders?.follow(scene);
    const { call, line } = callAt(history, moment);
    part("#call").textContent = call;
    part("#line").textContent = line;
    part("#live").textContent = bytes(live[this.panes.indexOf(furthest)]);
    part("#play").textContent = this.playing ? "Pause" : "Play";
    part("#scale").textContent = `${bytes(viewport.rowBytes)} a row`;
    const field = find("#moment", HTMLInputElement);
    if (document.activeElement !== field) field.value = String(moment);
    this.timeline.ariaValueNow = String(moment);
  }
}
