// Draws one row's waveform. The work is bounded by the pixels, however many changes are in sight.

import { ROW_HEIGHT } from "../common/list.js";
import { Extremes } from "./extremes.js";
import { fit } from "./fit.js";
import { format, isFloating } from "./radix.js";

/** @import { Axis } from "../common/axis.js" */
/** @import { Palette } from "../common/canvas.js" */
/** @import { Row } from "./rows.js" */
/** @import { Signal } from "./signal.js" */

/** @typedef {{pen: CanvasRenderingContext2D, colour: Palette, axis: Axis}} Brush */

/**
 * The changes `from..to`, which hold from `left` to `right`. Unless it is dense, there is just one.
 * @typedef {{from: number, to: number, left: number, right: number, isDense: boolean}} Run
 */

/** The middles of the highest and the lowest line of a row. */
const HIGH = 4.5;
const LOW = ROW_HEIGHT - 4.5;
const MIDDLE = (HIGH + LOW) / 2;
/** How far past the sides a value is drawn, so that its ends do not show. */
const BLEED = 8;

/**
 * @param {Signal} signal
 * @param {Axis} axis
 * @param {number} narrowest A value with fewer pixels is part of a dense run.
 * @param {boolean} joins Whether dense runs that touch become one.
 */
function runs(signal, axis, narrowest, joins) {
  /** @param {number} index */
  const x = (index) => (index < signal.length ? axis.x(signal.times[index]) : Infinity);
  /** @param {number} place */
  const pixel = (place) => Math.round(Math.max(-BLEED, Math.min(place, axis.width + BLEED)));
  /** @type {Run[]} */
  const found = [];
  for (let from = Math.max(0, signal.indexAt(axis.start)); x(from) <= axis.width; ) {
    const isDense = x(from + 1) - x(from) < narrowest;
    const to = Math.max(from + 1, isDense ? signal.indexAt(axis.time(x(from) + narrowest), from) : 0);
    const last = found.at(-1);
    if (joins && isDense && last?.isDense) Object.assign(last, { to, right: pixel(x(to)) });
    else found.push({ from, to, left: pixel(x(from)), right: pixel(x(to)), isDense });
    from = to;
  }
  return found;
}

/**
 * Draws a row, with its top at 0.
 * @param {Brush} brush
 * @param {Row} row
 */
export function drawRow(brush, row) {
  const { kind, width, signal } = row.variable;
  if (kind === "event") drawEvents(brush, signal);
  else if (row.isAnalog) drawAnalog(brush, row);
  else if (kind === "bits" && width === 1 && row.radix !== "enum") drawBit(brush, signal);
  else drawBus(brush, row);
}

/** Shapes of one colour. One path for all of them is far quicker than one each. */
class Ink {
  lines = new Path2D();
  tint = new Path2D();
  dense = new Path2D();

  /** @param {Run} run */
  block({ left, right }) {
    this.dense.rect(left, HIGH - 0.5, right - left + 1, LOW - HIGH + 1);
  }

  /**
   * @param {number} left
   * @param {number} right
   * @param {number} y
   */
  level(left, right, y) {
    this.lines.moveTo(left, y);
    this.lines.lineTo(right + 1, y);
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {string} colour
   */
  paint(pen, colour) {
    pen.fillStyle = pen.strokeStyle = colour;
    pen.globalAlpha = 0.13;
    pen.fill(this.tint);
    pen.globalAlpha = 0.6;
    pen.fill(this.dense);
    pen.globalAlpha = 1;
    pen.stroke(this.lines);
  }
}

/**
 * Draws the runs, each in the colour of its kind of value.
 * @param {Brush} brush
 * @param {Signal} signal
 * @param {Run[]} all
 * @param {string} hue
 * @param {(ink: Ink, run: Run, isUnknown: boolean) => void} shape Draws a value that is neither dense nor floating.
 */
function drawRuns({ pen, colour }, signal, all, hue, shape) {
  const known = new Ink();
  const unknown = new Ink();
  const floating = new Ink();
  for (const run of all) {
    const isUnknown = signal.hasUnknown(run.from, run.to);
    if (run.isDense) known.block(run);
    else if (isFloating(signal, run.from)) floating.level(run.left, run.right, MIDDLE + 0.5);
    else shape(isUnknown ? unknown : known, run, isUnknown);
  }
  known.paint(pen, colour(hue));
  unknown.paint(pen, colour("red"));
  floating.paint(pen, colour("amber"));
}

/**
 * Marks the x and z values that are too narrow to draw, so that zooming out hides none.
 * @param {Brush} brush
 * @param {Signal} signal
 * @param {Run[]} all
 */
function markUnknown({ pen, colour, axis }, signal, all) {
  pen.fillStyle = colour("red");
  for (const { from, to, left, right } of all.filter((run) => run.isDense && signal.hasUnknown(run.from, run.to))) {
    for (let x = left, first = from; x <= right && first < to; x++) {
      const last = x === right ? to - 1 : Math.min(to - 1, signal.indexAt(axis.time(x + 0.5), first));
      if (signal.hasUnknown(first, last + 1)) pen.fillRect(x, HIGH - 0.5, 1, LOW - HIGH + 1);
      first = Math.max(first, last);
    }
  }
}

/**
 * @param {Brush} brush
 * @param {Signal} signal
 */
function drawBit(brush, signal) {
  const all = runs(signal, brush.axis, 2, true);
  drawRuns(brush, signal, all, "green", (ink, { from, left, right }, isUnknown) => {
    const isHigh = signal.bit(from, 0) === 1;
    if (isHigh || isUnknown) {
      ink.tint.rect(left, HIGH, right - left, LOW - HIGH);
      ink.level(left, right, HIGH);
    }
    if (!isHigh) ink.level(left, right, LOW);
    if (from > 0) {
      ink.lines.moveTo(left + 0.5, HIGH);
      ink.lines.lineTo(left + 0.5, LOW);
    }
  });
  markUnknown(brush, signal, all);
}

/**
 * @param {Brush} brush
 * @param {Row} row
 */
function drawBus(brush, { variable, radix }) {
  const { pen, colour, axis } = brush;
  const { signal, kind } = variable;
  const all = runs(signal, axis, 4, true);
  const letter = pen.measureText("0").width;
  /** @type {(() => void)[]} */
  const labels = [];
  drawRuns(brush, signal, all, kind === "bits" ? "teal" : "violet", (ink, { from, left, right }, isUnknown) => {
    for (const path of [ink.lines, ink.tint]) {
      path.moveTo(left + 0.5, MIDDLE);
      path.lineTo(left + 2.5, HIGH);
      path.lineTo(right - 1.5, HIGH);
      path.lineTo(right + 0.5, MIDDLE);
      path.lineTo(right - 1.5, LOW);
      path.lineTo(left + 2.5, LOW);
      path.lineTo(left + 0.5, MIDDLE);
    }
    const start = Math.max(left, 0);
    const end = Math.min(right, axis.width);
    const room = (end - start - 4) / letter;
    if (room < 1) return;
    labels.push(() => {
      const text = fit(format(variable, from, radix), variable, radix, room);
      pen.fillStyle = colour(isUnknown ? "red" : "text");
      pen.fillText(text, start + Math.min(7, (end - start + 1 - text.length * letter) / 2), MIDDLE + 1);
    });
  });
  labels.forEach((write) => write());
  markUnknown(brush, signal, all);
}

/**
 * @param {Brush} brush
 * @param {Row} row
 */
function drawAnalog({ pen, colour, axis }, row) {
  const { signal } = row.variable;
  if (row.extremes?.radix !== row.radix || row.extremes.revision !== signal.revision) {
    row.extremes = new Extremes(signal, row.radix);
  }
  const all = runs(signal, axis, 1, false);
  const [least, greatest] = row.extremes.over(all[0]?.from ?? 0, all.at(-1)?.to ?? 0);
  /** @param {number} value */
  const y = (value) => LOW + 2 - (greatest > least ? (value - least) / (greatest - least) : 0.5) * (LOW - HIGH + 4);
  const known = new Ink();
  const unknown = new Ink();
  let isJoined = false;
  for (const run of all) {
    const [low, high] = row.extremes.over(run.from, run.to);
    if (low > high || signal.hasUnknown(run.from, run.to)) {
      unknown.block(run);
      isJoined = false;
      continue;
    }
    known.lines[isJoined ? "lineTo" : "moveTo"](run.left + 0.5, y(low));
    known.lines.lineTo(run.left + 0.5, y(high));
    known.lines.lineTo(run.right + 0.5, y(high));
    known.tint.rect(run.left, y(high), run.right - run.left, LOW + 2 - y(high));
    isJoined = true;
  }
  known.paint(pen, colour("violet"));
  unknown.paint(pen, colour("red"));
}

/**
 * @param {Brush} brush
 * @param {Signal} signal
 */
function drawEvents({ pen, colour, axis }, signal) {
  const ink = new Ink();
  for (const run of runs(signal, axis, 2, true)) {
    if (run.isDense) ink.block(run);
    const x = run.left + 0.5;
    ink.lines.addPath(new Path2D(`M${x} ${LOW}V${HIGH}m-3 5 3-5 3 5`));
  }
  ink.paint(pen, colour("violet"));
}
