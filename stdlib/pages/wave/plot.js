// The canvases: the ruler, the waveforms and the scroll bar of time, and what the pointer does on each.

import { blank, drawRuler, palette } from "../common/canvas.js";
import { clamp, el, onPress, pointIn } from "../common/dom.js";
import { ROW_HEIGHT } from "../common/list.js";
import { formatTime } from "../common/time.js";
import { drawRow } from "./draw.js";

/** @import { Palette } from "../common/canvas.js" */
/** @import { Viewer } from "./viewer.js" */

/** A click within so many pixels of a change means that change. */
const SNAP = 6;

export class Plot {
  ruler = el("canvas", { className: "ruler", title: "Drag to zoom into a stretch" });
  waves = el("canvas", { className: "waves", role: "img", ariaLabel: "Waveforms" });
  overview = el("canvas", "overview");
  /** @type {[number, number] | undefined} The stretch that is being dragged out on the ruler. */
  #stretch;
  #viewer;

  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.#viewer = viewer;
    const { axis, cursors, rows } = viewer;
    axis.followWheel(this.ruler, true);
    axis.followWheel(this.waves, false);
    new ResizeObserver(viewer.redraw).observe(this.waves);

    /** @type {(event: PointerEvent, time: number) => void} */
    const point = (event, time) => (event.shiftKey ? cursors.mark(time) : cursors.place(time));
    onPress(this.waves, (press) => {
      const index = rows.list.indexAt(press);
      /** @param {PointerEvent} event */
      const snapped = (event) => this.#snap(this.#timeAt(event), index);
      /** @param {number | undefined} time */
      const isGrabbed = (time) => Math.abs(axis.x(time ?? NaN) - pointIn(press, this.waves).x) <= 3;
      /** @param {PointerEvent} event */
      const click = (event) => {
        if (index < rows.all.length) rows.select(index);
        point(event, snapped(event));
      };
      if (isGrabbed(cursors.cursor)) return { click, move: (event) => cursors.place(snapped(event)) };
      if (isGrabbed(cursors.marker)) return { click, move: (event) => cursors.mark(snapped(event)) };
      return { click, move: axis.drag(press) };
    });
    onPress(this.ruler, (press) => ({
      click: (event) => point(event, this.#timeAt(event)),
      move: (event) => {
        this.#stretch = [this.#timeAt(press), this.#timeAt(event)];
        viewer.redraw();
      },
      drop: () => {
        if (this.#stretch) axis.frame(...this.#stretch);
        this.#stretch = undefined;
      },
    }));
    onPress(this.overview, (press) => {
      /** @param {PointerEvent} event */
      const timeAt = (event) => axis.first + (pointIn(event, this.overview).x / axis.width) * (axis.last - axis.first);
      const grip = axis.holds(timeAt(press)) ? timeAt(press) - axis.start : axis.span / 2;
      /** @param {PointerEvent} event */
      const move = (event) => axis.show(timeAt(event) - grip);
      return { move, click: move };
    });
  }

  /** @param {PointerEvent} event */
  #timeAt(event) {
    return this.#viewer.axis.time(pointIn(event, this.waves).x);
  }

  /**
   * @param {number} time
   * @param {number} row
   */
  #snap(time, row) {
    const { axis, rows } = this.#viewer;
    const signal = rows.all[row]?.variable.signal;
    if (!signal) return time;
    const before = signal.indexAt(time);
    const near = [...signal.times.subarray(Math.max(before, 0), Math.min(before + 2, signal.length))];
    const [nearest] = near.sort((one, other) => Math.abs(one - time) - Math.abs(other - time));
    return Math.abs(axis.x(nearest) - axis.x(time)) <= SNAP ? nearest : time;
  }

  draw() {
    const { axis, trace } = this.#viewer;
    axis.width = Math.max(1, this.waves.clientWidth);
    const [colour, ticks] = [palette(), axis.ticks(trace.timescale)];
    this.#drawWaves(colour, ticks);
    this.#drawRuler(colour, ticks);
    this.#drawOverview(colour);
  }

  /** The marker and the cursor, each with the name of its colour. */
  #lines() {
    const { cursor, marker } = this.#viewer.cursors;
    return [...(marker === undefined ? [] : [{ time: marker, hue: "amber" }]), { time: cursor, hue: "accent" }];
  }

  /**
   * @param {Palette} colour
   * @param {{x: number}[]} ticks
   */
  #drawWaves(colour, ticks) {
    const { axis, rows, trace, cursors } = this.#viewer;
    const { pen, width, height } = blank(this.waves);
    /** @type {(one: number, other: number, hue: string) => void} */
    const shade = (one, other, hue) => {
      const [left, right] = [one, other].map((time) => clamp(Math.round(axis.x(time)), 0, width));
      pen.fillStyle = colour(hue);
      pen.fillRect(left, 0, right - left, height);
    };
    pen.fillStyle = colour("grid");
    ticks.forEach(({ x }) => pen.fillRect(x, 0, 1, height));
    shade(trace.end, axis.last, "panel");
    if (cursors.marker !== undefined) shade(cursors.marker, cursors.cursor, "hover");

    const [first, end] = rows.list.inSight();
    for (let index = first; index < end; index++) {
      pen.save();
      pen.translate(0, index * ROW_HEIGHT - rows.list.element.scrollTop);
      pen.fillStyle = colour("chosen");
      if (rows.selected.has(rows.all[index])) pen.fillRect(0, 0, width, ROW_HEIGHT);
      // The last values are drawn a little past the end, or those that come at the end would not show.
      pen.beginPath();
      pen.rect(0, 0, Math.min(width, axis.x(trace.end) + 24), ROW_HEIGHT);
      pen.clip();
      drawRow({ pen, colour, axis }, rows.all[index]);
      pen.restore();
    }

    if (this.#stretch) shade(...this.#stretch, "chosen");
    for (const { time, hue } of this.#lines()) {
      pen.fillStyle = colour(hue);
      pen.fillRect(Math.round(axis.x(time)) - 0.25, 0, 1.5, height);
    }
  }

  /**
   * @param {Palette} colour
   * @param {{x: number, label: string}[]} ticks
   */
  #drawRuler(colour, ticks) {
    const { axis, trace } = this.#viewer;
    const { pen, height } = blank(this.ruler);
    const flags = this.#lines().filter(({ time }) => axis.holds(time)).map(({ time, hue }) => {
      const label = formatTime(time, trace.timescale);
      const [x, width] = [Math.round(axis.x(time)), pen.measureText(label).width + 12];
      return { label, hue, x, width, left: clamp(x - width / 2, 0, axis.width - width) };
    });
    /** @param {{x: number, label: string}} tick */
    const isCovered = ({ x, label }) =>
      flags.some(({ left, width }) => x < left + width && x + pen.measureText(label).width + 8 > left);
    drawRuler(pen, colour, ticks.filter((tick) => !isCovered(tick)), height);
    for (const { label, hue, x, width, left } of flags) {
      pen.fillStyle = colour(hue);
      pen.fillRect(x - 0.25, height / 2, 1.5, height / 2);
      pen.beginPath();
      pen.roundRect(left, 5, width, height - 10, 4);
      pen.fill();
      pen.fillStyle = colour("paper");
      pen.fillText(label, left + 6, height / 2 + 1);
    }
  }

  /** @param {Palette} colour */
  #drawOverview(colour) {
    const { axis } = this.#viewer;
    const { pen, height } = blank(this.overview);
    /** @param {number} time */
    const x = (time) => ((time - axis.first) / (axis.last - axis.first)) * axis.width;
    const width = Math.max(12, x(axis.end) - x(axis.start));
    pen.fillStyle = colour("border");
    pen.beginPath();
    pen.roundRect(Math.min(x(axis.start), axis.width - width), 4, width, height - 8, 4);
    pen.fill();
    for (const { time, hue } of this.#lines()) {
      pen.fillStyle = colour(hue);
      pen.fillRect(Math.round(x(time)), 2, 2, height - 4);
    }
  }
}
