// The strip that names the failed checks at the cursor, and goes from one to the next.

import { count, el, iconButton } from "../common/dom.js";
import { formatTime } from "../common/time.js";

/** @import { Cursors } from "./cursors.js" */
/** @import { Trace } from "./trace.js" */

export class Failures {
  #trace;
  #cursors;
  #count = el("strong");
  #message = el("span", "name spring message");
  element = el(
    "div",
    "group failures",
    this.#count,
    this.#message,
    iconButton("Previous failure (N)", "M10 4 6 8l4 4", () => this.step(false)),
    iconButton("Next failure (n)", "M6 4l4 4-4 4", () => this.step(true)),
  );

  /**
   * @param {Trace} trace
   * @param {Cursors} cursors
   */
  constructor(trace, cursors) {
    this.#trace = trace;
    this.#cursors = cursors;
  }

  /** @param {boolean} isForward Past either end, it goes on from the other. */
  step(isForward) {
    const { failures } = this.#trace;
    const { cursor } = this.#cursors;
    const next = failures.find(({ time }) => time > cursor) ?? failures.at(0);
    const previous = failures.findLast(({ time }) => time < cursor) ?? failures.at(-1);
    const failure = isForward ? next : previous;
    if (failure) this.#cursors.goTo(failure.time);
  }

  draw() {
    const { failures, failureCount, timescale } = this.#trace;
    this.element.hidden = failures.length === 0;
    if (failures.length === 0) return;
    const part = failureCount > failures.length ? `The first ${failures.length} of ` : "";
    this.#count.textContent = part + count(failureCount, "failed check");
    // Away from a failure, it names the last one before the cursor, or else the first.
    const { time } = failures.findLast(({ time }) => time <= this.#cursors.cursor) ?? failures[0];
    const messages = failures.filter((failure) => failure.time === time).map(({ message }) => message);
    this.#message.textContent = `At ${formatTime(time, timescale)}: ${messages.join("; ").replace(/\s*\n\s*/g, " · ")}`;
    this.#message.title = messages.join("\n");
  }
}
