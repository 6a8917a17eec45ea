// The canvases: the ruler, the waveforms and the scroll bar of time, and what the pointer does on each.

import { blank, drawRuler, palette } from "../common/canvas.js";
import { clamp, el, onPress, pointIn } from "../common/dom.js";
import { ROW_HEIGHT } from "../common/list.js";
import { formatTime } from "../common/time.js";
import { drawRow } from "./draw.js";

/** @import { Palette } from "../common/canvas.js" */
/** @import { Row } from "./rows.js" */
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
      const snapped = (event) =>
        this.#nearest(event, this.#changesAround(event, rows.all.slice(index, index + 1))) ?? this.#timeAt(event);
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
      click: (event) => point(event, this.#onRuler(event)),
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
   * The times of each row's changes on either side of the pointer.
   * @param {PointerEvent} event
   * @param {Row[]} rows
   */
  #changesAround(event, rows) {
    return rows.flatMap(({ variable: { signal } }) => {
      const before = signal.indexAt(this.#timeAt(event));
      return [...signal.times.subarray(Math.max(before, 0), Math.min(before + 2, signal.length))];
    });
  }

  /**
   * The time that is nearest to the pointer, if any is near enough to be meant.
   * @param {PointerEvent} event
   * @param {number[]} times
   */
  #nearest(event, times) {
    const { x } = pointIn(event, this.waves);
    /** @param {number} time */
    const distance = (time) => Math.abs(this.#viewer.axis.x(time) - x);
    return times.filter((time) => distance(time) <= SNAP).sort((one, other) => distance(one) - distance(other)).at(0);
  }

  /**
   * A click on the ruler means a failure, a change of a selected row, a round time or any change, in that order.
   * @param {PointerEvent} event
   */
  #onRuler(event) {
    const { axis, rows, trace } = this.#viewer;
    const inSight = rows.all.slice(...rows.list.inSight());
    return (
      this.#nearest(event, trace.failures.map(({ time }) => time)) ??
      this.#nearest(event, this.#changesAround(event, inSight.filter((row) => rows.selected.has(row)))) ??
      this.#nearest(event, axis.ticks(trace.timescale).map(({ time }) => time)) ??
      this.#nearest(event, this.#changesAround(event, inSight)) ??
      this.#timeAt(event)
    );
  }

  draw() {
    const { axis, trace } = this.#viewer;
    axis.width = Math.max(1, this.waves.clientWidth);
    const colour = palette();
    const ticks = axis.ticks(trace.timescale);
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

    pen.fillStyle = colour("red");
    trace.failures.forEach(({ time }) => pen.fillRect(Math.round(axis.x(time)), 0, 1, height));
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
      const x = Math.round(axis.x(time));
      const width = pen.measureText(label).width + 12;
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
    pen.fillStyle = colour("red");
    for (const { time } of trace.failures) {
      pen.fill(new Path2D(`M${Math.round(axis.x(time)) + 0.5} ${height}l-6-9h12z`));
    }
  }

  /** @param {Palette} colour */
  #drawOverview(colour) {
    const { axis, trace } = this.#viewer;
    const { pen, height } = blank(this.overview);
    /** @param {number} time */
    const x = (time) => ((time - axis.first) / (axis.last - axis.first)) * axis.width;
    const width = Math.max(12, x(axis.end) - x(axis.start));
    pen.fillStyle = colour("border");
    pen.beginPath();
    pen.roundRect(Math.min(x(axis.start), axis.width - width), 4, width, height - 8, 4);
    pen.fill();
    for (const { time, hue } of [...trace.failures.map(({ time }) => ({ time, hue: "red" })), ...this.#lines()]) {
      pen.fillStyle = colour(hue);
      pen.fillRect(Math.round(x(time)), 2, 2, height - 4);
    }
  }
}
