// The cursor, whose values stand beside the names, and the marker that it is measured from.

import { clamp, el } from "../common/dom.js";
import { formatFrequency, formatTime, parseTime } from "../common/time.js";
import { TimeField } from "./field.js";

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
  cursorField = new TimeField("Cursor", (text) => this.#take(text, (time) => this.goTo(time)));
  #markerField = new TimeField("Marker", (text) => {
    if (text) return this.#take(text, (time) => this.mark(time));
    this.mark(undefined);
    return "";
  });
  element = el("div", "group cursors", this.cursorField.element, this.#markerField.element, this.#difference);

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
    this.#markerField.input.placeholder = "Shift+click";
  }

  /**
   * Says what is wrong with a time that was typed, or else passes it on. A bare number has the ruler's unit.
   * @param {string} text
   * @param {(time: number) => void} set
   */
  #take(text, set) {
    const { timescale } = this.#trace;
    const time = parseTime(text, timescale, this.#axis.end);
    if (time !== undefined) {
      set(time);
      return "";
    }
    if (/\d,\d/.test(text)) return "Write a fraction with a point, as in 1.5.";
    return timescale ? "Write a time, such as 100 or 1.5 us." : "Write a number of ticks: these times have no unit.";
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
    this.cursorField.show(formatTime(cursor, timescale));
    this.#markerField.show(marker === undefined ? "" : formatTime(marker, timescale));
    const period = marker === undefined ? undefined : Math.abs(cursor - marker);
    this.#difference.replaceChildren(
      period === undefined ? "" : `Δ ${formatTime(period, timescale)}`,
      el("span", "dim", period && timescale ? ` ${formatFrequency(period, timescale)}` : ""),
    );
  }
}
