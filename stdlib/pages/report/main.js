// The page of a build.

import { pageJson } from "../common/data.js";
import { el, splitter } from "../common/dom.js";
import { topBar } from "../common/shell.js";
import { Build, formatDuration } from "./build.js";
import { detailsPanel } from "./details.js";
import { Graph } from "./graph.js";
import { Steps } from "./steps.js";
import { Timeline } from "./timeline.js";

/** @import { Vertex } from "./build.js" */

const build = new Build(pageJson("build"));
const { duration, failed, error, warnings } = build.data;
const steps = new Steps(build);
const graph = new Graph(build);
const timeline = new Timeline(build);
const failures = build.steps.filter((step) => step.outcome === "failed");

/** @param {Vertex[]} some */
function selectNextOf(some) {
  build.select(some[(some.findIndex((step) => step === build.selected) + 1) % some.length]);
}

/** @param {number} isForward */
function follow(isForward) {
  const neighbours = (isForward ? build.selected?.readers : build.selected?.makers) ?? [];
  build.select(neighbours.find((vertex) => vertex.isCritical) ?? neighbours[0]);
}

function zoomToSelected() {
  if (build.selected?.took) timeline.axis.frame(build.selected.start, build.selected.end);
}

const verdict = `${failed ? "Failed after" : "Built in"} ${formatDuration(duration)}`;
const tools = [el("span", `verdict ${failed ? "failed" : "ran"}`, verdict), el("span", "spring")];
const bar = topBar(document.title, tools, {
  Steps: [
    { keys: ["ArrowUp", "ArrowDown"], does: "Walk the list", run: (down) => steps.step(down ? 1 : -1) },
    { keys: ["ArrowLeft", "ArrowRight"], does: "Go to what it reads, or what reads it", run: follow },
    { keys: ["n"], does: "Go to the next failure", run: () => selectNextOf(failures) },
    { keys: ["c"], does: "Go along the critical path", run: () => selectNextOf(build.critical) },
    { keys: ["/"], does: "Search names, reasons, commands and output", run: () => steps.search.focus() },
  ],
  Timeline: [...timeline.shortcuts, { keys: ["z"], does: "Zoom to the selected step", run: zoomToSelected }],
});

const views = el("div", "views", graph.element, timeline.element, detailsPanel(build));
document.body.append(bar);
if (error) document.body.append(el("pre", "banner error", error.trimEnd()));
if (warnings.length > 0) document.body.append(el("pre", "banner warning", warnings.join("\n")));
document.body.append(el("main", { hidden: build.vertices.length === 0 }, steps.element, splitter("--side"), views));

const slowest = build.critical.toSorted((one, other) => other.took - one.took)[0];
build.select(failures[0] ?? slowest ?? build.steps.at(-1) ?? build.vertices[0]);
