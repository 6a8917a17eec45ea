// The waveform viewer. A page gives it a `Trace`, which may go on growing:
//
//   const trace = new Trace({ factor: 1, exponent: -9 });   // or null, for times with no unit
//   const count = new Signal("bits", 8);
//   const variable = trace.root.scope("top").add("count", count);
//   const viewer = new Viewer(trace, { title: "counter", shown: [variable], span: 400 });
//   document.body.append(viewer.bar, viewer.element);
//
//   count.record(10, Uint8Array.of(1), 0);
//   trace.end = 10;
//   viewer.refresh();      // cheap: it draws once a frame
//
// To go back, `truncate` each signal, lower `trace.end` and refresh. All variables are added before the viewer is made.
// `viewer.element` is a flex row, so a page can append a panel of its own to it.

import { Axis } from "../common/axis.js";
import { count, el, iconButton, oncePerFrame, splitter } from "../common/dom.js";
import { onTheme, topBar } from "../common/shell.js";
import { formatTime } from "../common/time.js";
import { Cursors } from "./cursors.js";
import { Failures } from "./failures.js";
import { shortcuts } from "./keys.js";
import { Plot } from "./plot.js";
import { RADIXES, radixesOf } from "./radix.js";
import { Rows } from "./rows.js";
import { Tree } from "./tree.js";

/** @import { Shortcuts } from "../common/shell.js" */
/** @import { Trace, Variable } from "./trace.js" */

/**
 * @typedef {object} Options
 * @property {string} title
 * @property {Variable[]} [shown] By default, the first variables of the trace.
 * @property {number} [span] How many ticks are in sight at first, for a trace that will grow. By default, all.
 * @property {Node[]} [tools] The page's own, for the bar.
 * @property {Shortcuts} [shortcuts] The page's own keys, which win over the viewer's.
 * @property {() => void} [onDraw]
 */

const SHOWN_AT_FIRST = 40;

/**
 * The first variables, with the members of structs if there is room for all of them.
 * @param {Trace} trace
 */
function firstShown(trace) {
  const wholes = trace.wholes().slice(0, SHOWN_AT_FIRST);
  const withMembers = wholes.flatMap((variable) => variable.withParts(({ isStruct }) => isStruct));
  return withMembers.length <= SHOWN_AT_FIRST ? withMembers : wholes;
}

export class Viewer {
  redraw = oncePerFrame(() => this.#draw());
  axis = new Axis(this.redraw);
  #summary = el("span", "dim spring");
  #hint = el("p", "hint dim", "Choose signals on the left, or press ", el("kbd", {}, "/"), " to find them.");
  #radix = el("select", { ariaLabel: "Radix", title: "Radix (r)" }, ...RADIXES.map((it) => el("option", {}, it)));
  #options;
  #plot;
  /** Where the trace ended at the last refresh. */
  #end;

  /**
   * @param {Trace} trace
   * @param {Options} options
   */
  constructor(trace, options) {
    this.trace = trace;
    this.#options = options;
    this.#end = trace.end;
    this.cursors = new Cursors(trace, this.axis, this.redraw);
    this.failures = new Failures(trace, this.cursors);
    /** @type {Rows} */
    this.rows = new Rows(() => this.cursors.cursor, this.redraw, () => this.tree.redraw());
    this.tree = new Tree(trace, this.rows);
    this.#plot = new Plot(this);

    const zoom = this.axis.controls(() => this.cursors.cursor);
    const tools = [this.#summary, ...(options.tools ?? []), this.cursors.element, el("div", "group", ...zoom.buttons)];
    this.bar = topBar(options.title, tools, { ...options.shortcuts, ...shortcuts(this, zoom.shortcuts) });
    this.rows.list.sheet.prepend(this.#plot.waves);
    const pane = el(
      "section",
      "pane",
      el("div", "head", this.#rowTools(), splitter("--names"), this.#plot.ruler),
      this.rows.list.element,
      this.#hint,
      this.failures.element,
      el("div", "foot", this.#plot.overview),
    );
    this.element = el("main", "viewer", this.tree.element, splitter("--side"), pane);

    onTheme(this.redraw);
    this.#setBounds();
    this.reset();
  }

  /** Goes to the first view, which has the cursor at the first failure. */
  reset() {
    const { axis, cursors, rows, trace } = this;
    const { shown, span } = this.#options;
    rows.remove(rows.all);
    rows.add(shown ?? firstShown(trace));
    cursors.place(trace.failures[0]?.time ?? trace.start);
    axis.show(trace.start, span ?? Infinity);
  }

  /** Takes in what has happened to the trace. If its end was in sight or under the cursor, it stays so. */
  refresh() {
    const { axis, cursors, trace } = this;
    const follows = axis.holds(this.#end) || trace.end < axis.start;
    this.#setBounds();
    axis.show(follows && !axis.holds(trace.end + axis.span / 50) ? trace.end - axis.span * 0.98 : axis.start);
    cursors.place(cursors.cursor === this.#end ? trace.end : cursors.cursor);
    cursors.mark(cursors.marker);
    this.#end = trace.end;
  }

  /** @param {boolean} isForward */
  goToChange(isForward) {
    this.cursors.step([...this.rows.selected].map((row) => row.variable.signal), isForward);
  }

  #setBounds() {
    const { start, end } = this.trace;
    this.axis.first = start;
    this.axis.last = start + Math.max((end - start) * 1.025, this.#options.span ?? 1);
  }

  #rowTools() {
    const { rows } = this;
    this.#radix.addEventListener("change", () => {
      rows.setRadix(RADIXES[this.#radix.selectedIndex]);
      this.#radix.blur();
    });
    return el(
      "div",
      "group",
      this.#radix,
      iconButton("Plot as a curve (a)", "M1.5 8C4 0 6.5 4 8 8s4 8 6.5 0", () => rows.toggleAnalog()),
      iconButton("Remove (Delete)", "M4 4l8 8M12 4l-8 8", () => rows.remove([...rows.selected])),
      el("span", "spring"),
      iconButton("Previous change (←)", "M3 3v10M13 8H6M9 5 6 8l3 3", () => this.goToChange(false)),
      iconButton("Next change (→)", "M13 3v10M3 8h7M7 5l3 3-3 3", () => this.goToChange(true)),
    );
  }

  #draw() {
    const { rows, trace } = this;
    const { lead } = rows;
    const radixes = lead ? radixesOf(lead.variable) : [];
    RADIXES.forEach((radix, index) => (this.#radix.options[index].hidden = !radixes.includes(radix)));
    Object.assign(this.#radix, { value: lead?.radix ?? "hex", disabled: radixes.length === 0 });
    const length = trace.end - trace.start;
    this.#summary.textContent = trace.timescale ? formatTime(length, trace.timescale) : count(length, "tick");
    this.#hint.hidden = rows.all.length > 0;
    this.cursors.draw();
    this.failures.draw();
    rows.draw(this.#plot.waves.offsetLeft);
    this.#plot.draw();
    this.#options.onDraw?.();
  }
}
