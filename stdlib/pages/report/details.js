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

/** Such as `a.sv:2: error: …`, `%Error-WIDTH: …`, `error[E0425]: …` and `UVM_ERROR a.sv(2) …`. */
const ERROR = /\b(error|fatal)(-\w+|\[\w+\])?:|^UVM_(ERROR|FATAL) [^ :]/i;

/** @param {Build} build */
export function detailsPanel(build) {
  const panel = el("section", { className: "details", ariaLabel: "Selected step" });
  build.onSelect.push((vertex) => {
    panel.replaceChildren(facts(build, vertex), texts(vertex));
    const log = panel.querySelector(".log");
    if (!log || !["failed", "stopped"].includes(vertex.outcome)) return;
    const error = log.querySelector("mark");
    log.scrollTop = error ? error.offsetTop - log.clientHeight / 3 : log.scrollHeight;
  });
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
function texts(vertex) {
  const { outcome, commands, problem, log } = vertex;
  const output = outcome === "cached" ? "Output, when it ran" : "Output";
  const command = part(commands.length > 1 ? "Commands" : "Command", commands, (text) => el("pre", "command", text));
  return el(
    "div",
    "texts",
    ...part("Problem", problem ? [problem] : [], (text) => el("pre", "problem", text)),
    ...command.slice(0, 1),
    commands.length > 0 && el("div", "commands", ...command.slice(1)),
    ...part(output, log ? [log] : [], (text) => el("pre", "log", ...(outcome === "failed" ? markError(text) : [text]))),
    !log && el("p", "dim silence", silence(vertex)),
  );
}

/**
 * Why a step has no output to show.
 * @param {Vertex} vertex
 */
function silence({ outcome, console }) {
  if (outcome === "source" || outcome === "skipped") return "";
  if (console) return "It printed straight to the terminal, so its output was not kept.";
  return outcome === "stopped" ? "No output had come from it when it was stopped." : "It printed nothing.";
}

/**
 * Marks the first error, since the others often follow from it. Failing that, it marks the last mention of one.
 * @param {string} log
 */
function markError(log) {
  const lines = log.split("\n");
  let at = lines.findIndex((line) => ERROR.test(line));
  if (at < 0) at = lines.findLastIndex((line) => /\b(error|fatal)\b/i.test(line));
  if (at < 0) return [log];
  return [[...lines.slice(0, at), ""].join("\n"), el("mark", {}, lines[at]), ["", ...lines.slice(at + 1)].join("\n")];
}
