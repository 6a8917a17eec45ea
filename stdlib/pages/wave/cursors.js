// The cursor, whose values stand beside the names, and the marker that it is measured from.

import { clamp, el } from "../common/dom.js";
import { formatFrequency, formatTime, parseTime } from "../common/time.js";

/** @import { Axis } from "../common/axis.js" */
/** @import { Signal } from "./signal.js" */
/** @import { Trace } from "./trace.js" */

export class Cursors {
  /** @type {number | undefined} */
  marker;
  #trace;
  #axis;
  #redraw;
  #difference = el("output", { className: "difference", ariaLabel: "Difference" });
  cursorField = this.#field("Cursor", (time) => this.goTo(time));
  #markerField = this.#field("Marker", (time) => this.mark(time));
  element = el(
    "div",
    "group cursors",
    el("label", "cursor", "Cursor", this.cursorField),
    el("label", "marker", "Marker", this.#markerField),
    this.#difference,
  );

  /**
   * @param {Trace} trace
   * @param {Axis} axis
   * @param {() => void} redraw
   */
  constructor(trace, axis, redraw) {
    this.#trace = trace;
    this.#axis = axis;
    this.#redraw = redraw;
    this.cursor = trace.start;
    this.#markerField.placeholder = "Shift+click";
  }

  /**
   * @param {string} label
   * @param {(time: number) => void} set
   */
  #field(label, set) {
    const field = el("input", { ariaLabel: label, spellcheck: false, onfocus: () => field.select() });
    field.addEventListener("keydown", (event) => {
      if (event.key !== "Enter") return;
      const time = parseTime(field.value, this.#trace.timescale);
      field.ariaInvalid = String(time === undefined);
      if (time === undefined) return;
      set(time);
      field.blur();
    });
    field.addEventListener("blur", () => {
      field.ariaInvalid = "false";
      this.#redraw();
    });
    return field;
  }

  /** @param {number} time */
  #within(time) {
    return clamp(Math.round(time), this.#trace.start, this.#trace.end);
  }

  /** @param {number} time */
  place(time) {
    this.cursor = this.#within(time);
    this.#redraw();
  }

  /**
   * Places the cursor, and brings it into sight.
   * @param {number} time
   */
  goTo(time) {
    this.place(time);
    this.#axis.reveal(this.cursor);
  }

  /** @param {number | undefined} time */
  mark(time) {
    this.marker = time === undefined ? time : this.#within(time);
    this.#redraw();
  }

  /**
   * Goes to the nearest change of some signals, before or after the cursor.
   * @param {Signal[]} signals
   * @param {boolean} isForward
   */
  step(signals, isForward) {
    let nearest = Infinity;
    for (const signal of signals) {
      const index = isForward ? signal.indexAt(this.cursor) + 1 : signal.indexAt(this.cursor - 1);
      if (index >= 0 && index < signal.length) nearest = Math.min(nearest, Math.abs(signal.times[index] - this.cursor));
    }
    if (nearest < Infinity) this.goTo(this.cursor + (isForward ? nearest : -nearest));
  }

  draw() {
    const { cursor, marker } = this;
    const { timescale } = this.#trace;
    /** @type {[HTMLInputElement, number | undefined][]} */
    const fields = [[this.cursorField, cursor], [this.#markerField, marker]];
    for (const [field, time] of fields.filter(([field]) => field !== document.activeElement)) {
      field.value = time === undefined ? "" : formatTime(time, timescale);
    }
    const period = marker === undefined ? undefined : Math.abs(cursor - marker);
    this.#difference.replaceChildren(
      period === undefined ? "" : `Δ ${formatTime(period, timescale)}`,
      el("span", "dim", period && timescale ? ` ${formatFrequency(period, timescale)}` : ""),
    );
  }
}
