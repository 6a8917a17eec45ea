// Keeps the view in the page's address, so that it outlasts a rebuild and a reload, and can be passed on.
//
//   #v=2&cursor=250ns&marker=1.2us&view=100ns_400ns&scroll=52&hex=top.count[7:0]&signed.curve=top.level[15:0]
//
// `view` is a start and a span. A time without a unit is in ticks, as all are in version 1, which has no `v`.

import { settings } from "../common/settings.js";
import { formatTime, parseTime } from "../common/time.js";
import { RADIXES, radixesOf } from "./radix.js";
import { missingVariable } from "./trace.js";

/** @import { Row } from "./rows.js" */
/** @import { Variable } from "./trace.js" */
/** @import { Viewer } from "./viewer.js" */

const VERSION = "2";
/** Browsers refuse an address of a few megabytes. */
const LONGEST = 500_000;
/** Browsers limit how often the address may change, so saving waits for a pause of so many milliseconds. */
const PAUSE = 200;

/** @param {Variable} variable */
const nameOf = ({ path, range }) => path + range;

/** @param {Row} row */
const styleOf = ({ radix, isAnalog }) => (isAnalog ? `${radix}.curve` : radix);

/**
 * A name without its range, and without the backslash by which only some simulators escape it.
 * @param {string} name
 */
const stemOf = (name) => name.replace(/\[-?\d+:-?\d+\]$/, "").replaceAll("\\", "");

export class Address {
  /**
   * What the address asked for, and what this run could make of it: a time may be past its end, or a radix unfit for
   * a new width. Until the user changes that part of the view, the address goes on asking for the same.
   * @type {Map<string | Row, {asked: string, got: string}>}
   */
  #wishes = new Map();
  /** The fragment that the view came from, or was last saved as. */
  #fragment = "";
  #timer = 0;
  #viewer;

  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.#viewer = viewer;
    this.#restore();
    addEventListener("hashchange", () => this.#restore());
  }

  saveSoon() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#save(), PAUSE);
  }

  #save() {
    // An address that has just been pasted is about to be restored.
    if (location.hash !== this.#fragment) return;
    /** @type {(part: string | Row, now: string) => string} */
    const wanted = (part, now) => {
      const wish = this.#wishes.get(part);
      if (wish?.got === now) return wish.asked;
      this.#wishes.delete(part);
      return now;
    };
    const fields = new URLSearchParams({ v: VERSION });
    for (const [name, now] of Object.entries(this.#position())) {
      const value = wanted(name, now);
      if (value) fields.set(name, value);
    }
    for (const row of this.#viewer.rows.all) fields.append(wanted(row, styleOf(row)), nameOf(row.variable));
    const text = String(fields);
    if (text.length < LONGEST) history.replaceState(settings, "", `#${text}`);
    this.#fragment = location.hash;
  }

  /** The fields that are not rows. Those that have their defaults are empty. */
  #position() {
    const { axis, cursors, rows } = this.#viewer;
    const isZoomed = axis.span < axis.last - axis.first;
    return {
      cursor: this.#write(cursors.cursor),
      marker: cursors.marker === undefined ? "" : this.#write(cursors.marker),
      view: isZoomed ? `${this.#write(axis.start)}_${this.#write(axis.span)}` : "",
      scroll: String(Math.round(rows.list.element.scrollTop) || ""),
    };
  }

  /** @param {number} time */
  #write(time) {
    return formatTime(Math.round(time), this.#viewer.trace.timescale).replace(/[ ,]/g, "").replace("µ", "u");
  }

  #restore() {
    const { axis, cursors, rows, trace } = this.#viewer;
    this.#fragment = location.hash;
    this.#wishes.clear();
    const fields = new URLSearchParams(location.hash.slice(1));
    this.#viewer.reset();
    this.#restoreRows(fields);

    /** @param {string} time */
    const withUnit = (time) => (/^[\d.]+(e[+-]?\d+)?$/.test(time) && +time < 2 ** 53 ? this.#write(+time) : time);
    /** @param {string} name */
    const timesOf = (name) => (fields.get(name) ?? "").split("_").map(withUnit);
    /** @param {string} name */
    const ticksOf = (name) => timesOf(name).map((time) => parseTime(time, trace.timescale));
    const [cursor] = ticksOf("cursor");
    const [marker] = ticksOf("marker");
    const [start, span] = ticksOf("view");
    if (cursor !== undefined) cursors.place(cursor);
    cursors.mark(marker);
    if (start !== undefined && span !== undefined) axis.show(start, span);
    rows.list.element.scrollTop = Number(fields.get("scroll"));

    for (const [name, got] of Object.entries(this.#position())) {
      const asked = name === "scroll" ? (fields.get(name) ?? "") : timesOf(name).join("_");
      if (asked) this.#wishes.set(name, { asked, got });
    }
  }

  /** @param {URLSearchParams} fields */
  #restoreRows(fields) {
    const { rows, trace } = this.#viewer;
    const saved = [...fields].filter(([style]) => RADIXES.some((radix) => radix === style.split(".")[0]));
    if (saved.length === 0 && !fields.has("v")) return;
    const variables = findAll(new Set(saved.map(([, name]) => name)), trace.variables());
    rows.remove(rows.all);
    rows.add([...variables.values()]);
    for (const [asked, name] of saved) {
      const variable = variables.get(name);
      const row = variable && rows.byVariable.get(variable);
      if (!row) continue;
      const [radix, curve] = asked.split(".");
      row.radix = radixesOf(row.variable).find((allowed) => allowed === radix) ?? row.radix;
      row.isAnalog = curve !== undefined && row.variable.signal.stride > 0;
      this.#wishes.set(row, { asked, got: styleOf(row) });
    }
  }
}

/**
 * The variable for each name: the one of just that name, or else of another width, or else a stand-in.
 * @param {Set<string>} names
 * @param {Variable[]} variables
 */
function findAll(names, variables) {
  const exact = new Map(variables.map((variable) => [nameOf(variable), variable]));
  /** @type {Map<string, Variable>} */
  const byStem = new Map();
  for (const variable of variables.filter((variable) => !names.has(nameOf(variable)))) {
    byStem.set(stemOf(nameOf(variable)), variable);
  }
  /** @param {string} name */
  const resized = (name) => {
    const stem = stemOf(name);
    // A vector of one bit has the range `[0]`.
    const found = [stem, `${stem}[0]`, stem.replace(/\[0\]$/, "")].find((other) => byStem.has(other)) ?? stem;
    const variable = byStem.get(found);
    byStem.delete(found);
    return variable;
  };
  return new Map([...names].map((name) => [name, exact.get(name) ?? resized(name) ?? missingVariable(name)]));
}
