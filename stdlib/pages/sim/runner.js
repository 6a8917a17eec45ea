// Step, Run and Reset. A run takes a slice of each frame, so the page stays in hand at any speed.

import { count, el, icon } from "../common/dom.js";

/** @import { Shortcut } from "../common/shell.js" */
/** @import { Bench } from "./bench.js" */
/** @import { Port } from "./design.js" */

/** In cycles a second. */
const SPEEDS = [1, 4, 20, 100, 1000, Infinity];
/** In milliseconds. */
const SLICE = 24;

const PLAY = "M4.5 2.5v11l9-5.5z";
const BACK = "M2.8 6.5a5.5 5.5 0 1 1 .2 3.8M2.5 2.5v4h4";
const PAUSE = "M5 3v10M11 3v10";

/**
 * @typedef {object} Page
 * @property {() => Bench} bench
 * @property {() => Port[]} clocks
 * @property {() => Promise<void>} restart
 * @property {() => void} changed
 */

export class Runner {
  /** How many cycles the run has left. */
  #left = 0;
  /** The cycles that are due but have not run, and when that was worked out. */
  #due = 0;
  #since = 0;
  #frame = 0;
  #page;
  #flags;
  #step = button("Step", "M3 3v10l7-5zM13 3v10", "Run so many cycles (s)", () => this.step());
  #run = button("Run", PLAY, "Run or pause (Space)", () => this.toggle());
  #count = el("input", { ariaLabel: "Cycles in a step", type: "number", min: "1", value: "1", required: true });
  #speed = el("select", { ariaLabel: "Speed" });
  #until = el("select", { ariaLabel: "Pause when" }, el("option", {}, "never"));
  #cycles = el("output", { ariaLabel: "Cycles", ariaLive: "off" });
  #notice = el("p", { className: "notice", role: "status" });

  /**
   * @param {Page} page
   * @param {Port[]} outputs
   */
  constructor(page, outputs) {
    this.#page = page;
    this.#flags = outputs.filter((output) => output.width === 1);
    this.#flags.forEach(({ name }) => this.#until.append(el("option", {}, `${name} rises`)));
    // A design that goes on past its `done` starts again, and overwrites its results.
    this.#until.selectedIndex = 1 + this.#flags.findIndex(({ name }) => name === "done");
    this.#speed.append(...SPEEDS.map((it) => el("option", {}, it < Infinity ? `${count(it, "cycle")}/s` : "full speed")));
    this.#speed.selectedIndex = 2;
    for (const select of [this.#speed, this.#until]) select.addEventListener("change", () => select.blur());
    this.#count.addEventListener("keydown", (event) => event.key === "Enter" && this.step());
    const reset = button("Reset", BACK, "Go back to time 0 (0)", () => this.reset());
    this.#run.classList.add("primary");
    this.element = el(
      "div",
      "runner",
      el("div", "controls", this.#step, this.#count, this.#run, this.#speed, reset, this.#cycles),
      this.#flags.length > 0 && el("label", "dim", "Pause when", this.#until),
      this.#notice,
    );
  }

  /** @returns {Shortcut[]} */
  get shortcuts() {
    return [
      { keys: ["s"], does: "Step", run: () => this.step() },
      { keys: [" "], does: "Run or pause", run: () => this.toggle() },
      { keys: ["0"], does: "Go back to time 0", run: () => this.reset() },
      { keys: ["ArrowUp", "ArrowDown"], does: "In an input's field, count up or down" },
    ];
  }

  get isRunning() {
    return this.#left > 0;
  }

  step() {
    if (this.#count.reportValidity()) this.#begin(this.#count.valueAsNumber);
  }

  toggle() {
    this.#begin(this.#left > 0 ? 0 : Infinity);
  }

  async reset() {
    this.#left = 0;
    await this.#page.restart();
  }

  draw() {
    const { cycles, notice, hasEnded } = this.#page.bench();
    this.#cycles.textContent = count(cycles, "cycle");
    if (this.#notice.textContent !== notice) this.#notice.textContent = notice;
    this.#step.disabled = this.#run.disabled = hasEnded;
    const [label, path] = this.#left > 0 ? ["Pause", PAUSE] : ["Run", PLAY];
    // A click would be lost if what it began on were replaced.
    if (this.#run.textContent !== label) this.#run.replaceChildren(icon(path), label);
  }

  /** @param {number} cycles */
  #begin(cycles) {
    const bench = this.#page.bench();
    if (bench.hasEnded) return;
    bench.notice = "";
    this.#left = cycles;
    this.#due = 1;
    this.#since = performance.now();
    this.#advance();
  }

  #advance() {
    const bench = this.#page.bench();
    const clocks = this.#page.clocks();
    const now = performance.now();
    const speed = this.#left < Infinity ? Infinity : SPEEDS[this.#speed.selectedIndex];
    // What a slow frame or a hidden tab has missed is not made up for.
    this.#due = speed < Infinity ? Math.min(this.#due + (speed * (now - this.#since)) / 1000, 1 + speed / 4) : speed;
    this.#since = now;
    const flag = this.#flags[this.#until.selectedIndex - 1];
    for (let done = 0, batch = 1; this.#left > 0 && this.#due >= 1 && !bench.notice; this.#left--, this.#due--) {
      // Asking the time costs more than a cycle of a small design.
      if (done++ === batch && performance.now() - now > SLICE) break;
      if (done > batch) batch += Math.ceil(batch / 4);
      bench.cycle(clocks, flag);
    }
    if (bench.notice) this.#left = 0;
    cancelAnimationFrame(this.#frame);
    if (this.#left > 0) this.#frame = requestAnimationFrame(() => this.#advance());
    this.#page.changed();
  }
}

/**
 * @param {string} label
 * @param {string} path Of its icon.
 * @param {string} title
 * @param {() => void} run
 */
function button(label, path, title, run) {
  return el("button", { title, onclick: run }, icon(path), label);
}
