// What the design prints. Only the latest lines are kept.

import { el } from "../common/dom.js";
import { formatTime } from "../common/time.js";

/** @import { Timescale } from "../common/time.js" */

const MAX_LINES = 1000;
const MAX_LINE_LENGTH = 2000;

/** @typedef {{text: string, severity: string, element?: HTMLElement}} Line */

export class Log {
  /** @type {Line[]} The last has not ended yet. */
  #lines = [];
  #isStale = false;
  #timescale;
  #text = el("div", { className: "text", role: "log", ariaLabel: "Printed", ariaLive: "off", tabIndex: 0 });
  element = el("section", "log", el("header", {}, el("h2", {}, "Printed")), this.#text);

  /** @param {Timescale} timescale */
  constructor(timescale) {
    this.#timescale = timescale;
  }

  clear() {
    this.#lines = [{ text: "", severity: "" }];
    this.#isStale = true;
  }

  /**
   * @param {string} text
   * @param {string} [severity]
   */
  write(text, severity = "") {
    const lines = this.#lines;
    const whole = (lines.pop()?.text ?? "") + text;
    for (const line of whole.split("\n")) {
      for (let at = 0; at === 0 || at < line.length; at += MAX_LINE_LENGTH) {
        lines.push({ text: line.slice(at, at + MAX_LINE_LENGTH), severity });
      }
    }
    if (lines.length > 2 * MAX_LINES) lines.splice(0, lines.length - MAX_LINES);
    this.#isStale = true;
  }

  /**
   * Writes on a line of its own.
   * @param {string} severity
   * @param {string} text
   * @param {number} time
   */
  report(severity, text, time) {
    if (this.#lines.at(-1)?.text) this.write("\n");
    this.write(`${severity.toUpperCase()} at ${formatTime(time, this.#timescale)}: ${text}\n`, severity);
  }

  draw() {
    if (!this.#isStale) return;
    this.#isStale = false;
    const view = this.#text;
    const follows = view.scrollTop + view.clientHeight >= view.scrollHeight - 4;
    const shown = this.#lines.slice(-MAX_LINES - 1, this.#lines.at(-1)?.text ? undefined : -1);
    this.element.hidden = shown.length === 0;
    view.replaceChildren(...shown.map((line) => (line.element ??= el("div", line.severity, line.text))));
    if (follows) view.scrollTop = view.scrollHeight;
  }
}
