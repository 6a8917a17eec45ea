// The variables that are shown: their order, their radixes, and which are selected.

import { clamp, el, onPress } from "../common/dom.js";
import { List } from "../common/list.js";
import { format, radixesOf, squeeze, usualRadix } from "./radix.js";

/** @import { Extremes } from "./extremes.js" */
/** @import { Radix } from "./radix.js" */
/** @import { Variable } from "./trace.js" */

/**
 * @typedef {object} Row
 * @property {Variable} variable
 * @property {Radix} radix
 * @property {boolean} isAnalog
 * @property {Extremes} [extremes] What an analog plot has learned.
 */

export class Rows {
  /** @type {Row[]} */
  all = [];
  /** @type {Map<Variable, Row>} */
  byVariable = new Map();
  /** @type {Set<Row>} */
  selected = new Set();
  /** The place of the row that was selected last. */
  at = 0;
  #changed;

  /**
   * @param {() => number} cursor The time whose values stand beside the names.
   * @param {() => void} redraw
   * @param {() => void} changed Called when a variable comes or goes.
   */
  constructor(cursor, redraw, changed) {
    this.redraw = redraw;
    this.#changed = changed;
    this.list = new List((index) => this.#render(this.all[index], cursor()), redraw);
    Object.assign(this.list.element, { role: "listbox", ariaLabel: "Shown signals", ariaMultiSelectable: "true" });
    onPress(this.list.sheet, (press) => {
      const index = this.list.indexAt(press);
      const isOnName = !(press.target instanceof HTMLCanvasElement);
      if (!isOnName || index >= this.all.length) return {};
      this.select(index, press.shiftKey ? "range" : press.ctrlKey || press.metaKey ? "toggle" : "only");
      return { move: (event) => this.move(this.list.indexAt(event)) };
    });
  }

  /** @returns {Row | undefined} */
  get current() {
    return this.all[this.at];
  }

  /** @param {Variable[]} variables Those that are shown already stay where they are. */
  add(variables) {
    for (const variable of variables.filter((variable) => !this.byVariable.has(variable))) {
      const row = { variable, radix: usualRadix(variable), isAnalog: false };
      this.all.push(row);
      this.byVariable.set(variable, row);
    }
    this.#settle(this.all.findIndex((row) => row.variable === variables[0]));
  }

  /** @param {Row[]} rows */
  remove(rows) {
    rows.forEach((row) => this.byVariable.delete(row.variable));
    const first = this.all.findIndex((row) => !this.byVariable.has(row.variable));
    this.all = this.all.filter((row) => this.byVariable.has(row.variable));
    this.#settle(first);
  }

  /** @param {number} index The row to select, or -1 to stay. */
  #settle(index) {
    this.list.resize(this.all.length);
    this.select(index < 0 ? this.at : index);
    this.#changed();
  }

  /**
   * @param {number} index
   * @param {"only" | "range" | "toggle"} [how]
   */
  select(index, how = "only") {
    const from = this.at;
    this.at = clamp(index, 0, this.all.length - 1);
    if (how === "only") this.selected.clear();
    const ends = how === "range" ? [Math.min(from, this.at), Math.max(from, this.at)] : [this.at, this.at];
    for (const row of this.all.slice(ends[0], ends[1] + 1)) {
      if (how !== "toggle" || !this.selected.delete(row)) this.selected.add(row);
    }
    this.list.reveal(this.at);
    this.redraw();
  }

  selectAll() {
    this.selected = new Set(this.all);
    this.redraw();
  }

  /** @param {number} index Where the current row is to stand. */
  move(index) {
    const moved = this.all.splice(this.at, 1);
    this.all.splice(clamp(index, 0, this.all.length), 0, ...moved);
    this.select(index);
  }

  /** @param {Radix} radix */
  setRadix(radix) {
    for (const row of this.selected) {
      if (radixesOf(row.variable).includes(radix)) row.radix = radix;
    }
    this.redraw();
  }

  nextRadix() {
    if (!this.current) return;
    const radixes = radixesOf(this.current.variable);
    this.setRadix(radixes[(radixes.indexOf(this.current.radix) + 1) % radixes.length]);
  }

  toggleAnalog() {
    const isAnalog = !this.current?.isAnalog;
    for (const row of this.selected) {
      row.isAnalog = isAnalog && (row.variable.kind === "bits" || row.variable.kind === "real");
    }
    this.redraw();
  }

  /**
   * @param {Row} row
   * @param {number} time
   */
  #render(row, time) {
    const { variable, radix } = row;
    const index = variable.signal.indexAt(time);
    const value = format(variable, index, radix);
    const className = variable.signal.hasUnknown(index) ? "name value unknown" : "name value";
    const { scope, name, path, range } = variable;
    const prefix = path.slice(scope.nameStart, path.length - name.length);
    return el(
      "div",
      { className: "row", role: "option", ariaSelected: String(this.selected.has(row)), title: path + range },
      el("span", "name dim prefix", prefix),
      el("span", "name", name, el("span", "dim", range)),
      el("span", { className, title: value }, squeeze(value, variable, radix, 12)),
    );
  }
}
