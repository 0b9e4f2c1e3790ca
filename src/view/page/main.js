// Unpacks the history, writes the parts of the page that never change, and starts the player.

import { connectControls } from "view/controls.js";
import { find, make, part, terms } from "view/dom.js";
import { unpackHistory } from "view/history.js";
import { Player } from "view/player.js";
import { lineStyle } from "view/timeline.js";
import { bytes, count, plural } from "view/words.js";

/** @import { HeapHistory } from "view/history.js" */

/** @param {HeapHistory} history */
function showSummary(history) {
  const { unfreedBlocks, unfreedBytes, detail } = history;
  document.title = `${history.name} · snug view`;
  part("h1").textContent = history.name;
  part("#command").textContent = history.comment;
  part("#summary").append(
    ...terms([
      ["Operations", count(history.length)],
      ["Peak", `${bytes(history.peakBytes)} at operation ${count(history.peakMoment)}`],
      [
        "Never freed",
        unfreedBlocks ? `${bytes(unfreedBytes)} in ${plural(unfreedBlocks, "block")}` : "nothing",
      ],
      ["Alignment", `${history.alignment} B (${history.rules} rules)`],
    ]),
  );
  if (!history.frameInterval) return;
  const kept =
    detail.last >= detail.first
      ? `Every block is shown for operations ${count(detail.first)} to ${count(detail.last)}, shaded on the timeline; --at chooses others. Elsewhere`
      : "Too many blocks are live to show each one, so";
  part("#notice").textContent =
    `This trace is summarized. ${kept} the map shows how full the heap is, once in ${plural(history.frameInterval, "operation")}.`;
}

/** @param {HeapHistory} history */
function prepareControls(history) {
  history.runs.forEach((run, index) => {
    const { stroke, pattern } = lineStyle(index);
    const sample = make("i", `line pattern-${pattern}`);
    sample.style.borderColor = `var(--${stroke})`;
    part("#lines").append(make("li", "", sample, `${run.name} heap`));
  });
  // The slowest speed that plays the whole trace in about a minute.
  const speeds = find("#speed", HTMLSelectElement);
  const fitting = [...speeds.options].find((option) => Number(option.value) * 60 >= history.length);
  speeds.selectedIndex = fitting?.index ?? speeds.length - 1;
  part("#fault").hidden = !history.runs.some((run) => run.fault);
  part("#timeline").ariaValueMax = find("#moment", HTMLInputElement).max = String(history.length);
}

const history = await unpackHistory(part("#history").textContent ?? "");
showSummary(history);
prepareControls(history);
const player = new Player(history);
connectControls(player);
player.followUrl();
