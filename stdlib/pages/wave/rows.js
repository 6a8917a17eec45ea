// The variables that are shown: their order, their radixes, and which are selected.

import { CHARACTER } from "../common/canvas.js";
import { clamp, el, onPress } from "../common/dom.js";
import { List } from "../common/list.js";
import { fit } from "./fit.js";
import { format, radixesOf, usualRadix } from "./radix.js";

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

/** Of a row's width in CSS pixels, the part that is neither name nor value. */
const PADDING = 32;
/** A long name gives way to a long value, down to this part of the row. */
const LEAST_FOR_NAME = 0.4;

export class Rows {
  /** @type {Row[]} */
  all = [];
  /** @type {Map<Variable, Row>} */
  byVariable = new Map();
  /** @type {Set<Row>} */
  selected = new Set();
  /** The place of the row that was selected last. */
  at = 0;
  /** Of the names and their values, in CSS pixels. */
  #width = 0;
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
      /** @param {PointerEvent} event */
      const move = (event) => this.move(this.list.indexAt(event));
      const how = press.shiftKey ? "range" : press.ctrlKey || press.metaKey ? "toggle" : "only";
      if (how === "only" && this.selected.has(this.all[index])) {
        // The others stay selected until it is clear that this is no drag.
        this.at = index;
        return { move, click: () => this.select(index) };
      }
      this.select(index, how);
      return { move };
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

  /** @param {number} index Where the current row is to stand. The other selected rows gather around it. */
  move(index) {
    if (!this.current || !this.selected.has(this.current)) return;
    const moved = this.all.filter((row) => this.selected.has(row));
    const rest = this.all.filter((row) => !this.selected.has(row));
    const offset = moved.indexOf(this.current);
    const start = clamp(index - offset, 0, rest.length);
    this.all = [...rest.slice(0, start), ...moved, ...rest.slice(start)];
    this.at = start + offset;
    this.list.reveal(this.at);
    this.redraw();
  }

  /** The row whose radix the menu shows: the current one, unless only another selected row has a choice. */
  get lead() {
    /** @param {Row | undefined} row */
    const hasChoice = (row) => row && this.selected.has(row) && radixesOf(row.variable).length > 1;
    return hasChoice(this.current) ? this.current : this.all.find(hasChoice);
  }

  /** @param {Radix} radix */
  setRadix(radix) {
    for (const row of this.selected) {
      if (radixesOf(row.variable).includes(radix)) row.radix = radix;
    }
    this.redraw();
  }

  nextRadix() {
    const { lead } = this;
    if (!lead) return;
    const radixes = radixesOf(lead.variable);
    this.setRadix(radixes[(radixes.indexOf(lead.radix) + 1) % radixes.length]);
  }

  toggleAnalog() {
    const isAnalog = !this.current?.isAnalog;
    for (const row of this.selected) {
      row.isAnalog = isAnalog && (row.variable.kind === "bits" || row.variable.kind === "real");
    }
    this.redraw();
  }

  /** @param {number} width That of the column. */
  draw(width) {
    this.#width = width;
    this.list.draw();
  }

  /**
   * @param {Row} row
   * @param {number} time
   */
  #render(row, time) {
    const { variable, radix } = row;
    const { scope, name, path, range, signal } = variable;
    const index = signal.indexAt(time);
    const value = format(variable, index, radix);
    const forName = Math.min((name + range).length * CHARACTER, this.#width * LEAST_FOR_NAME);
    const room = (this.#width - PADDING - forName) / CHARACTER;
    const className = signal.hasUnknown(index) ? "name value unknown" : "name value";
    const shown = variable.isMissing ? "not in this run" : fit(value, variable, radix, room);
    // A scrap of the scope's name would pass for another scope.
    const spare = (this.#width - PADDING) / CHARACTER - (name + range + shown).length;
    const prefix = spare > 2 || variable.label !== name ? path.slice(scope.nameStart, path.length - name.length) : "";
    const element = el(
      "div",
      { className: "row", role: "option", ariaSelected: String(this.selected.has(row)), title: path + range },
      el("span", "name dim prefix", prefix),
      el("span", "name", name, el("span", "dim", range)),
      el("span", { className, title: value }, shown),
    );
    element.classList.toggle("missing", variable.isMissing);
    return element;
  }
}
