// When each step ran, in a lane for each that ran at once.

import { Axis } from "../common/axis.js";
import { abridge, blank, drawRuler, palette } from "../common/canvas.js";
import { clamp, el, onPress, oncePerFrame, pointIn } from "../common/dom.js";
import { onTheme } from "../common/shell.js";
import { formatDuration } from "./build.js";

/** @import { Palette } from "../common/canvas.js" */
/** @import { Build, Vertex } from "./build.js" */

const MICROSECONDS = { factor: 1, exponent: -6 };
const RULER = 26;
/** Lanes are thinner when there are too many for this height. */
const TALLEST = 132;

/** @type {Record<string, string>} */
const HUES = { ran: "green", failed: "red", stopped: "dim" };

export class Timeline {
  #redraw = oncePerFrame(() => this.#draw());
  axis = new Axis(this.#redraw);
  #canvas = el("canvas", { role: "img", ariaLabel: "Timeline" });
  /** @type {Vertex[][]} */
  #lanes = [];
  #laneHeight;
  #build;

  /** @param {Build} build */
  constructor(build) {
    const { axis } = this;
    this.#build = build;
    for (const step of build.steps.filter(({ outcome }) => outcome in HUES).sort((a, b) => a.start - b.start)) {
      const lane = this.#lanes.find((lane) => lane[lane.length - 1].end <= step.start);
      if (lane) lane.push(step);
      else this.#lanes.push([step]);
    }
    this.#laneHeight = clamp(TALLEST / this.#lanes.length, TALLEST / 1024, 24);
    this.#canvas.style.height = `${RULER + this.#laneHeight * Math.max(1, this.#lanes.length) + 8}px`;

    const { buttons, shortcuts } = axis.controls(() => (build.selected?.took ? middle(build.selected) : NaN));
    this.shortcuts = shortcuts;
    const length = build.critical.reduce((sum, step) => sum + step.took, 0);
    const work = build.steps.reduce((sum, step) => sum + step.took, 0);
    const figures = [el("i", "mark critical"), `Critical path ${formatDuration(length)}`];
    const heading = el(
      "div",
      "heading",
      el("h2", {}, "Timeline"),
      ...(work > 0 ? [el("span", "line", ...figures), el("span", "dim", `All steps ${formatDuration(work)}`)] : []),
      work === 0 && el("span", "dim", "Nothing ran"),
      el("span", "spring"),
      el("div", "group", ...buttons),
    );
    this.element = el("section", "timeline", heading, this.#canvas);

    axis.last = Math.max(1, build.data.duration);
    axis.fit();
    axis.followWheel(this.#canvas, true);
    onPress(this.#canvas, (press) => ({ move: axis.drag(press), click: () => build.select(this.#stepAt(press)) }));
    this.#canvas.addEventListener("pointermove", (event) => {
      const step = this.#stepAt(event);
      this.#canvas.title = step ? `${step.name}: ${formatDuration(step.took)}\n${step.subject}` : "";
      this.#canvas.style.cursor = step ? "pointer" : "";
    });
    new ResizeObserver(this.#redraw).observe(this.#canvas);
    onTheme(this.#redraw);
    build.onSelect.push((step) => {
      if (step.took && (step.end < axis.start || step.start > axis.end)) axis.reveal(middle(step));
      this.#redraw();
    });
  }

  /** @param {MouseEvent} event */
  #stepAt(event) {
    const { x, y } = pointIn(event, this.#canvas);
    const lane = this.#lanes[Math.floor((y - RULER - 4) / this.#laneHeight)] ?? [];
    /** @type {(early: number, late: number) => Vertex | undefined} */
    const between = (early, late) => lane.find(({ start, end }) => start <= late && early <= end);
    const [before, time, after] = [x - 3, x, x + 3].map((place) => this.axis.time(place));
    return between(time, time) ?? between(before, after);
  }

  #draw() {
    const { axis } = this;
    const [{ pen, width, height }, colour] = [blank(this.#canvas), palette()];
    axis.width = Math.max(1, width);
    const ticks = axis.ticks(MICROSECONDS);
    pen.fillStyle = colour("grid");
    ticks.forEach(({ x }) => pen.fillRect(x, RULER, 1, height));
    drawRuler(pen, colour, ticks, RULER);

    const thickness = Math.min(20, this.#laneHeight * 0.85);
    /** @type {(() => void)[]} What must not be lost among its neighbours is drawn over them. */
    const last = [];
    this.#lanes.forEach((lane, index) => {
      const top = RULER + 4 + index * this.#laneHeight;
      let covered = -Infinity;
      for (const step of lane.filter(({ start, end }) => end >= axis.start && start <= axis.end)) {
        const left = Math.max(-4, Math.round(axis.x(step.start)));
        const length = Math.max(1, Math.min(width + 4, Math.round(axis.x(step.end))) - left - 1);
        const isSelected = step === this.#build.selected;
        const draw = () => drawBar(pen, colour, step, isSelected, new DOMRect(left, top, length, thickness));
        if (isSelected || step.isCritical || step.outcome === "failed") last.push(draw);
        else if (left + length > covered) draw();
        covered = left + length;
      }
    });
    last.forEach((draw) => draw());
  }
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Palette} colour
 * @param {Vertex} step
 * @param {boolean} isSelected
 * @param {DOMRect} box
 */
function drawBar(pen, colour, { name, outcome, isCritical }, isSelected, { x, y, width, height }) {
  const hue = colour(isCritical && outcome === "ran" ? "amber" : HUES[outcome]);
  const isRoomy = width > 6 && height > 13;
  const standsOut = isCritical || outcome === "failed";
  pen.beginPath();
  if (isRoomy) pen.roundRect(x + 0.5, y + 0.5, width - 1, height, 3);
  else pen.rect(x, y, Math.max(width, standsOut ? 3 : 1), height + 1);
  Object.assign(pen, { fillStyle: hue, globalAlpha: isRoomy ? 0.2 : standsOut ? 1 : 0.45 });
  pen.fill();
  Object.assign(pen, { globalAlpha: 1, fillStyle: colour("text") });
  Object.assign(pen, isSelected ? { strokeStyle: colour("accent"), lineWidth: 2 } : { strokeStyle: hue, lineWidth: 1 });
  if (isRoomy || isSelected) pen.stroke();
  if (isRoomy) pen.fillText(abridge(name, (width - 10) / pen.measureText("0").width), x + 6, y + height / 2 + 1);
}

/** @param {Vertex} step */
function middle({ start, end }) {
  return (start + end) / 2;
}
