// Unpacks the film, writes the parts of the page that never change, and starts the player.

import { connectControls } from "view/controls.js";
import { find, make, part, terms } from "view/dom.js";
import { unpackFilm } from "view/film.js";
import { Player } from "view/player.js";
import { lineStyle } from "view/timeline.js";
import { bytes, count, plural } from "view/words.js";

/** @import { Film } from "view/film.js" */

/** @param {Film} film */
function showSummary(film) {
  const { unfreedBlocks, unfreedBytes, detail } = film;
  document.title = `${film.name} · snug view`;
  part("h1").textContent = film.name;
  part("#command").textContent = film.comment;
  part("#summary").append(
    ...terms([
      ["Operations", count(film.length)],
      ["Peak", `${bytes(film.peakBytes)} at operation ${count(film.peakMoment)}`],
      [
        "Never freed",
        unfreedBlocks ? `${bytes(unfreedBytes)} in ${plural(unfreedBlocks, "block")}` : "nothing",
      ],
      ["Alignment", `${film.alignment} B (${film.rules} rules)`],
    ]),
  );
  if (!film.frameInterval) return;
  const kept =
    detail.last >= detail.first
      ? `Every block is shown for operations ${count(detail.first)} to ${count(detail.last)}, shaded on the timeline; --at chooses others. Elsewhere`
      : "Too many blocks are live to show each one, so";
  part("#notice").textContent =
    `This trace is summarized. ${kept} the map shows how full the heap is, once in ${plural(film.frameInterval, "operation")}.`;
}

/** @param {Film} film */
function prepareControls(film) {
  film.runs.forEach((run, index) => {
    const { stroke, pattern } = lineStyle(index);
    const sample = make("i", `line pattern-${pattern}`);
    sample.style.borderColor = `var(--${stroke})`;
    part("#lines").append(make("li", "", sample, `${run.name} heap`));
  });
  // The slowest speed that plays the whole trace in about a minute.
  const speeds = find("#speed", HTMLSelectElement);
  const fitting = [...speeds.options].find((option) => Number(option.value) * 60 >= film.length);
  speeds.selectedIndex = fitting?.index ?? speeds.length - 1;
  part("#fault").hidden = !film.runs.some((run) => run.fault);
  part("#timeline").ariaValueMax = find("#moment", HTMLInputElement).max = String(film.length);
}

const film = await unpackFilm(part("#film").textContent ?? "");
showSummary(film);
prepareControls(film);
const player = new Player(film);
connectControls(player);
player.followUrl();
