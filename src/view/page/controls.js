// Buttons, keys and the pointer.

import { find, part } from "view/dom.js";
import { momentAt } from "view/timeline.js";
import { describe } from "view/words.js";

/** @import { Pane } from "view/pane.js" */
/** @import { Player } from "view/player.js" */

// The scrolling, in pixels, that zooms by one step: a notch of a wheel, or a short swipe.
const WHEEL_STEP = 50;

const speed = () => Number(find("#speed", HTMLSelectElement).value);

/**
 * Each command by the id of its button, with the keys that also give it.
 * @param {Player} player
 * @returns {Record<string, [string[], (stride: number) => void]>}
 */
function commands(player) {
  const { history } = player;
  /** @param {number} moment */
  const go = (moment) => {
    player.pause();
    player.seek(moment, moment - player.moment);
  };
  /** @param {number} steps */
  const zoom = (steps) => {
    const { viewport } = player;
    const action = player.action();
    const inSight = action !== undefined && viewport.shows(action);
    player.look(viewport.zoomed(steps, inSight ? action : (viewport.start + viewport.end) / 2));
  };
  const leap = Math.ceil(history.length / 50);
  return {
    first: [["Home"], () => go(0)],
    back: [["ArrowLeft"], (stride) => go(player.moment - stride)],
    play: [[" "], () => (player.playing ? player.pause() : player.play(speed()))],
    forward: [["ArrowRight"], (stride) => go(player.moment + stride)],
    last: [["End"], () => go(history.length)],
    leapBack: [["["], () => go(player.moment - leap)],
    leapForward: [["]"], () => go(player.moment + leap)],
    peak: [["p"], () => go(history.peakMoment)],
    fault: [["f"], () => go(history.runs.find((run) => run.fault)?.fault?.op ?? player.moment)],
    in: [["+", "="], () => zoom(1)],
    out: [["-"], () => zoom(-1)],
    whole: [["0"], () => zoom(-Infinity)],
    up: [["ArrowUp"], () => player.look(player.viewport.scrolled(-1))],
    down: [["ArrowDown"], () => player.look(player.viewport.scrolled(1))],
    theme: [["t"], () => setTheme(player, document.documentElement.className !== "dark")],
  };
}

/**
 * @param {Player} player
 * @param {boolean} dark
 */
function setTheme(player, dark) {
  document.documentElement.className = dark ? "dark" : "";
  player.redraw();
}

/**
 * Whether the browser has a better use for a key than the page.
 * @param {KeyboardEvent} event
 * @param {Player} player
 */
function reserved({ key, target, ctrlKey, metaKey, altKey }, player) {
  if (ctrlKey || metaKey || altKey) return true;
  if (target instanceof HTMLInputElement) return true;
  if (target instanceof HTMLSelectElement && (key === "ArrowUp" || key === "ArrowDown"))
    return true;
  if (key === " ") return target instanceof HTMLButtonElement;
  return (key === "ArrowUp" || key === "ArrowDown") && player.viewport.zoom === 0;
}

/**
 * @param {Player} player
 * @param {Pane} pane
 */
function connectMap(player, pane) {
  const { canvas } = pane;
  let [scrolled, grabbedAt] = [0, 0];
  // The address that the wheel zooms on. Taken anew at each notch, it would drift.
  let anchor = { address: 0, x: NaN, y: NaN, viewport: player.viewport };
  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    grabbedAt = event.clientY;
    pane.pointer = event;
    player.redraw();
  };
  canvas.onpointermove = (event) => {
    const rows = event.buttons ? Math.trunc((grabbedAt - event.clientY) / pane.grid.pitch) : 0;
    grabbedAt -= rows * pane.grid.pitch;
    pane.pointer = event;
    player.look(player.viewport.scrolled(rows));
  };
  const forgetPointer = () => {
    pane.pointer = null;
    player.redraw();
  };
  // A finger leaves as soon as it is lifted, so its details stay until the next touch or scroll.
  canvas.onpointerleave = (event) => event.pointerType === "touch" || forgetPointer();
  document.addEventListener("pointerdown", forgetPointer, { capture: true });
  document.addEventListener("scroll", forgetPointer);
  canvas.ondblclick = (event) => {
    const target = describe(pane.scene, pane.addressAt(event));
    if (target) player.look(player.viewport.framing(target.start, target.size));
  };
  canvas.onwheel = (event) => {
    if (event.deltaY >= 0 && player.viewport.zoom === 0) return; // the page scrolls instead
    event.preventDefault();
    scrolled += event.deltaY;
    if (Math.abs(scrolled) < WHEEL_STEP) return;
    const { clientX: x, clientY: y } = event;
    const { viewport } = player;
    const unmoved = x === anchor.x && y === anchor.y && viewport.start === anchor.viewport.start;
    const address = unmoved ? anchor.address : pane.addressAt(event, viewport);
    const zoomed = viewport.starting(viewport.zoom - Math.sign(scrolled), 0);
    player.look(zoomed.starting(zoomed.zoom, address - pane.addressAt(event, zoomed)));
    anchor = { address, x, y, viewport: player.viewport };
    scrolled = 0;
  };
}

/** @param {Player} player */
function connectTimeline(player) {
  const { timeline, history } = player;
  timeline.onpointerdown = timeline.onpointermove = (event) => {
    if (!event.buttons) return;
    timeline.setPointerCapture(event.pointerId);
    player.pause();
    player.seek(momentAt(timeline, history, event.clientX));
  };
  const field = find("#moment", HTMLInputElement);
  field.onchange = () => {
    player.pause();
    if (field.value) player.seek(Number(field.value), Number(field.value) - player.moment);
  };
  // The keys go back to the page once the number is entered, or its arrows are clicked.
  field.onkeyup = ({ key }) => (key === "Enter" || key === "Escape") && field.blur();
  field.onpointerup = () => Number(field.value) !== player.moment && field.blur();
  field.onfocus = () => player.pause();
  field.onblur = () => player.redraw();
  part("#speed").onchange = () => player.playing && player.play(speed());
}

/** @param {Player} player */
export function connectControls(player) {
  const table = commands(player);
  for (const button of document.querySelectorAll("button"))
    if (button.id) button.onclick = (event) => table[button.id][1](event.shiftKey ? 10 : 1);
  // Space presses a button that was reached with Tab, but not one that was clicked.
  document.onclick = ({ target, detail }) => {
    if (detail && target instanceof Element) target.closest("button")?.blur();
  };
  document.onkeydown = (event) => {
    const command = Object.values(table).find(([keys]) => keys.includes(event.key));
    if (!command || reserved(event, player)) return;
    event.preventDefault();
    command[1](event.shiftKey ? 10 : 1);
  };
  connectTimeline(player);
  for (const pane of player.panes) connectMap(player, pane);
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  prefersDark.onchange = () => setTheme(player, prefersDark.matches);
  setTheme(player, prefersDark.matches);
  const resizes = new ResizeObserver(() => player.redraw());
  for (const canvas of document.querySelectorAll("canvas")) resizes.observe(canvas);
  window.onhashchange = () => player.followUrl();
}
