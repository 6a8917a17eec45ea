// The stretch of time that is in sight, and the ways to move it.

import { clamp, iconButton, pointIn } from "./dom.js";
import { formatTime } from "./time.js";

/** @import { Shortcut } from "./shell.js" */
/** @import { Timescale } from "./time.js" */

export class Axis {
  /** The bounds of all that there is to see. */
  first = 0;
  last = 1;
  start = 0;
  span = 1;
  /** In CSS pixels. */
  width = 1;
  #redraw;

  /** @param {() => void} redraw */
  constructor(redraw) {
    this.#redraw = redraw;
  }

  get end() {
    return this.start + this.span;
  }

  /** @param {number} time */
  x(time) {
    return ((time - this.start) / this.span) * this.width;
  }

  /** @param {number} x */
  time(x) {
    return this.start + (x / this.width) * this.span;
  }

  /**
   * @param {number} start
   * @param {number} [span]
   */
  show(start, span = this.span) {
    this.span = this.#allowed(span);
    this.start = clamp(start, this.first, this.last - this.span);
    this.#redraw();
  }

  /** @param {number} span */
  #allowed(span) {
    return Math.min(Math.max(span, 4), this.last - this.first);
  }

  fit() {
    this.show(this.first, Infinity);
  }

  /**
   * Fills most of the width with the stretch between two times.
   * @param {number} one
   * @param {number} other
   */
  frame(one, other) {
    const span = this.#allowed(Math.abs(other - one) * 1.1);
    this.show((one + other - span) / 2, span);
  }

  /**
   * @param {number} factor Above 1, it zooms in.
   * @param {number} [fixed] The time that stays in its place if it is in sight. Otherwise the middle does.
   */
  zoom(factor, fixed = NaN) {
    const around = this.holds(fixed) ? fixed : this.start + this.span / 2;
    const span = this.#allowed(this.span / factor);
    this.show(around - ((around - this.start) / this.span) * span, span);
  }

  /** @param {number} time */
  holds(time) {
    return time >= this.start && time <= this.end;
  }

  /** @param {number} time */
  reveal(time) {
    if (!this.holds(time)) this.show(time - this.span / 2);
  }

  /**
   * Round times in sight, far enough apart for their labels.
   * @param {Timescale} timescale
   */
  ticks(timescale) {
    const room = 36 + 7 * formatTime(Math.floor(this.end), timescale).length;
    const least = Math.max(1, (room / this.width) * this.span);
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * ([1, 2, 5].find((multiple) => multiple * power >= least) ?? 10);
    const first = Math.floor(this.start / step) * step;
    return Array.from({ length: Math.ceil(this.span / step) + 1 }, (_, index) => {
      const time = first + index * step;
      return { time, x: Math.round(this.x(time)), label: formatTime(time, timescale, this.end) };
    });
  }

  /**
   * Lets the wheel zoom with Ctrl, as a pinch does, and pan sideways.
   * @param {HTMLElement} element
   * @param {boolean} alwaysZooms Whether a plain turn zooms too, there being nothing to scroll.
   */
  followWheel(element, alwaysZooms) {
    /** @param {WheelEvent} event */
    const turn = (event) => {
      const pixels = event.deltaMode ? 30 : 1;
      const across = event.deltaX * pixels;
      const down = event.deltaY * pixels;
      if (event.shiftKey || Math.abs(across) > Math.abs(down)) {
        this.show(this.time(across || down));
      } else if (event.ctrlKey || event.metaKey || alwaysZooms) {
        this.zoom(2 ** (clamp(-down, -50, 50) / 80), this.time(pointIn(event, element).x));
      } else {
        return;
      }
      event.preventDefault();
    };
    element.addEventListener("wheel", turn, { passive: false });
  }

  /**
   * Gives what pans the axis as the pointer moves on from a press.
   * @param {PointerEvent} press
   * @returns {(event: PointerEvent) => void}
   */
  drag(press) {
    const start = this.start;
    return (event) => this.show(start - ((event.clientX - press.clientX) / this.width) * this.span);
  }

  /**
   * @param {() => number} focus The time to zoom around.
   * @returns {{buttons: HTMLElement[], shortcuts: Shortcut[]}}
   */
  controls(focus) {
    const lens = "M11.5 7a4.5 4.5 0 1 1-9 0 4.5 4.5 0 0 1 9 0zM10.3 10.3 14 14M5 7h4";
    const buttons = [
      iconButton("Zoom out (-)", lens, () => this.zoom(0.5, focus())),
      iconButton("Zoom in (+)", `${lens}M7 5v4`, () => this.zoom(2, focus())),
      iconButton("Show all (f)", "M2 3v10M14 3v10M4.5 8h7M6.5 6l-2 2 2 2M9.5 6l2 2-2 2", () => this.fit()),
    ];
    /** @type {Shortcut[]} */
    const shortcuts = [
      { keys: ["+", "=", "-"], does: "Zoom in or out", run: (key) => this.zoom(key < 2 ? 2 : 0.5, focus()) },
      { keys: ["f"], does: "Show all", run: () => this.fit() },
      {
        keys: ["Shift+ArrowLeft", "Shift+ArrowRight"],
        does: "Pan",
        run: (right) => this.show(this.start + this.span * (right ? 0.25 : -0.25)),
      },
      { keys: ["Drag", "Shift+wheel"], does: "Pan" },
      { keys: ["Ctrl+wheel"], does: "Zoom at the pointer" },
    ];
    return { buttons, shortcuts };
  }
}
