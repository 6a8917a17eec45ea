// A build as `src/build/record.rs` wrote it, and what follows from that.

import { el } from "../common/dom.js";

/**
 * @typedef {"source" | "skipped" | "cached" | "ran" | "failed" | "stopped"} Outcome
 *
 * @typedef {object} File
 * @property {string} name
 * @property {string} state Empty for a file that is read as a mere path.
 * @property {[name: string, value: string, isDefault: boolean][]} tags
 * @property {string[]} destinations
 *
 * @typedef {object} Recorded A step or a source. Times are in microseconds.
 * @property {string} name
 * @property {Outcome} outcome
 * @property {[node: number, file: number][]} inputs
 * @property {File[]} files
 * @property {string[]} commands
 * @property {number} start
 * @property {number} end
 * @property {string[]} why
 * @property {boolean} console Whether it had the terminal, and so no log.
 * @property {string} log
 * @property {string} problem
 *
 * @typedef {{duration: number, failed: boolean, error: string, warnings: string[], nodes: Recorded[]}} Data
 *
 * @typedef {object} Derived
 * @property {number} took
 * @property {Vertex[]} makers
 * @property {Vertex[]} readers
 * @property {string} subject The file that tells it from the other steps of its op.
 * @property {boolean} isCritical
 *
 * @typedef {Recorded & Derived} Vertex
 */

/** @type {Record<Outcome, string>} */
export const OUTCOMES = {
  failed: "failed",
  stopped: "stopped",
  ran: "ran",
  cached: "cached",
  skipped: "not run",
  source: "source",
};

export class Build {
  /** @type {Vertex | undefined} */
  selected;
  /** @type {((vertex: Vertex) => void)[]} */
  onSelect = [];

  /** @param {Data} data */
  constructor(data) {
    this.data = data;
    /** @type {Vertex[]} Each stands after its makers. */
    this.vertices = data.nodes.map((node) => {
      const derived = { took: node.end - node.start, makers: [], readers: [], subject: "", isCritical: false };
      return { ...node, ...derived, log: plain(node.log), problem: plain(node.problem) };
    });
    for (const vertex of this.vertices) {
      vertex.makers = [...new Set(vertex.inputs.map(([maker]) => this.vertices[maker]))];
      vertex.makers.forEach((maker) => maker.readers.push(vertex));
    }
    this.steps = this.vertices.filter((vertex) => vertex.outcome !== "source");
    this.critical = criticalPath(this.vertices);
    this.critical.forEach((step) => (step.isCritical = true));
    nameSubjects(this.vertices);
  }

  /** @param {Vertex | undefined} vertex */
  select(vertex) {
    if (!vertex) return;
    this.selected = vertex;
    this.onSelect.forEach((tell) => tell(vertex));
  }
}

/**
 * Without a terminal's colours, links and movements.
 * @param {string} text
 */
function plain(text) {
  // eslint-disable-next-line no-control-regex -- they start with an escape
  return text.replace(/\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(\x07|\x1b\\)|[()].)/g, "").trimEnd();
}

/**
 * The chain of steps whose times have the greatest sum: no number of cores makes the build shorter.
 * @param {Vertex[]} vertices
 */
function criticalPath(vertices) {
  /** @typedef {{length: number, last?: Vertex, rest?: Chain}} Chain */
  /** @type {Map<Vertex, Chain>} */
  const chains = new Map();
  /** @param {Vertex[]} ends */
  const longest = (ends) => {
    /** @type {Chain} */
    let best = { length: 0 };
    for (const chain of ends.map((end) => chains.get(end))) best = chain && chain.length > best.length ? chain : best;
    return best;
  };
  for (const vertex of vertices) {
    const rest = longest(vertex.makers);
    chains.set(vertex, { length: rest.length + vertex.took, last: vertex, rest });
  }
  const path = [];
  for (let chain = longest(vertices); chain.last && chain.rest; chain = chain.rest) path.push(chain.last);
  return path.filter((step) => step.took > 0).reverse();
}

/**
 * A step is named for the one result that it leads to, or else for the source that it starts from.
 * @param {Vertex[]} vertices
 */
function nameSubjects(vertices) {
  for (const vertex of vertices.toReversed()) {
    const onward = new Set(vertex.readers.map((reader) => reader.subject));
    const [destination] = vertex.files.flatMap((file) => file.destinations).filter((it) => it !== "standard output");
    vertex.subject = destination ?? (onward.size === 1 ? [...onward][0] : "");
  }
  for (const vertex of vertices) {
    vertex.subject = vertex.outcome === "source" ? vertex.name : vertex.subject || (vertex.makers[0]?.subject ?? "");
  }
}

/** @param {number} microseconds */
export function formatDuration(microseconds) {
  const seconds = Math.round(microseconds / 1e6);
  if (seconds >= 100) return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
  const [size, unit] = microseconds >= 999_500 ? [1e6, "s"] : [1e3, "ms"];
  return `${Number((microseconds / size).toPrecision(3))} ${unit}`;
}

/**
 * How long a step took, or why it took no time.
 * @param {Vertex} step
 */
export function summary({ outcome, took }) {
  return outcome === "ran" ? formatDuration(took) : OUTCOMES[outcome];
}

/** @param {Outcome} outcome */
export function mark(outcome) {
  return el("i", { className: `mark ${outcome}`, title: OUTCOMES[outcome] });
}

/**
 * @param {File} file
 * @param {boolean} withDefaults Whether to show the tags that have their default values too.
 */
export function stateAndTags({ state, tags }, withDefaults) {
  const shown = tags.filter(([, , isDefault]) => withDefaults || !isDefault);
  const chips = shown.map(([name, value, isDefault]) => el("span", isDefault ? "tag dim" : "tag", `${name}=${value}`));
  return state ? [el("span", "state", state), ...chips] : [];
}
