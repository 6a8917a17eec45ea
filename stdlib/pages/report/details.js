// All that is known of the selected step.

import { el } from "../common/dom.js";
import { OUTCOMES, formatDuration, mark, stateAndTags } from "./build.js";

/** @import { Build, File, Vertex } from "./build.js" */

/** Of the inputs, the readers and the reasons, so many are listed. */
const LISTED = 100;

/** @type {Record<string, string>} */
const WHY_NOT = {
  cached: "Its command and its inputs are those of a result in the cache.",
  skipped: "The build ended, or an input failed, before its turn came.",
};

/** @param {Build} build */
export function detailsPanel(build) {
  const panel = el("section", { className: "details", ariaLabel: "Selected step" });
  build.onSelect.push((vertex) => panel.replaceChildren(facts(build, vertex), texts(vertex)));
  return panel;
}

/**
 * @template Item
 * @param {string} heading
 * @param {Item[]} items
 * @param {(item: Item) => Node} render
 */
function part(heading, items, render) {
  if (items.length === 0) return [];
  const rest = items.length - LISTED;
  const more = rest > 0 ? [el("p", "dim", `and ${rest.toLocaleString("en")} more`)] : [];
  return [el("h2", {}, heading), ...items.slice(0, LISTED).map(render), ...more];
}

/**
 * @param {Build} build
 * @param {Vertex} vertex
 */
function facts(build, vertex) {
  const { name, outcome, took, start, isCritical, why, inputs, files, readers } = vertex;
  /** @param {Vertex} to */
  const link = (to) => el("button", { className: "link", onclick: () => build.select(to) }, to.name);
  /** @type {(file: File, ...before: (Node | string)[]) => Node} */
  const fileLine = (file, ...before) => el("p", "chips", ...before, ...stateAndTags(file, true));
  const timing = took ? `, ${formatDuration(took)} from ${formatDuration(start)}` : "";
  return el(
    "div",
    "facts",
    el("h3", "line", mark(outcome), name),
    el("p", "dim outcome", OUTCOMES[outcome], timing, isCritical && ", on the critical path"),
    ...part("Why", outcome in WHY_NOT ? [WHY_NOT[outcome]] : why, (reason) => el("p", "why", reason)),
    ...part("Reads", inputs, ([index, port]) => {
      const maker = build.vertices[index];
      const made = maker.outcome === "source" ? [] : [el("span", "", maker.files[port].name), el("span", "dim", "of")];
      return fileLine(maker.files[port], ...made, link(maker));
    }),
    ...part(outcome === "source" ? "File" : "Makes", files, (file) => {
      return fileLine(file, el("span", "", file.destinations.join(", ") || file.name));
    }),
    ...part("Read by", readers, (reader) => el("p", "chips", link(reader), el("span", "dim", reader.subject))),
  );
}

/** @param {Vertex} vertex */
function texts({ outcome, commands, problem, log }) {
  const output = outcome === "cached" ? "Output, when it ran" : "Output";
  const isSilent = !log && ["ran", "cached", "failed"].includes(outcome);
  return el(
    "div",
    "texts",
    ...part("Problem", problem ? [problem] : [], (text) => el("pre", "problem", plain(text))),
    ...part(output, log ? [log] : [], (text) => el("pre", "log", plain(text))),
    ...part(commands.length > 1 ? "Commands" : "Command", commands, (command) => el("pre", "command", command)),
    isSilent && el("p", "dim", "It printed nothing."),
  );
}

/**
 * Without a terminal's colours.
 * @param {string} text
 */
function plain(text) {
  // eslint-disable-next-line no-control-regex -- they start with an escape
  return text.replace(/\x1b\[[\d;?]*[A-Za-z]/g, "").trimEnd();
}
