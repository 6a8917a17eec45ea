// The list of steps, with its search, its filters and its order.

import { clamp, count, el, matcher, oncePerFrame } from "../common/dom.js";
import { List } from "../common/list.js";
import { keyName } from "../common/shell.js";
import { OUTCOMES, mark, summary } from "./build.js";

/** @import { Build, Outcome, Vertex } from "./build.js" */

export class Steps {
  /** @type {Vertex[]} */
  #shown = [];
  /** @type {((step: Vertex) => boolean) | undefined} */
  #filter;
  #build;
  #texts;
  #redraw = oncePerFrame(() => this.#list.draw());
  /** @type {List} */
  #list = new List((index) => this.#render(this.#shown[index]), this.#redraw);
  #filters = el("div", "filters");
  #total = el("span", "spring");
  #order = el("select", { ariaLabel: "Order" }, el("option", {}, "In order"), el("option", {}, "Longest first"));
  search = el("input", { type: "search", placeholder: "Find steps  /", ariaLabel: "Find steps", spellcheck: false });
  element = el(
    "aside",
    "side steps",
    this.search,
    this.#filters,
    this.#list.element,
    el("footer", "group", this.#total, this.#order),
  );

  /** @param {Build} build */
  constructor(build) {
    this.#build = build;
    this.#texts = build.steps.map(({ name, subject, why, commands, problem, log }) => {
      return [name, subject, ...why, ...commands, problem, log].join("\n").toLowerCase();
    });
    for (const outcome of /** @type {Outcome[]} */ (Object.keys(OUTCOMES))) {
      this.#addFilter(mark(outcome), OUTCOMES[outcome], (step) => step.outcome === outcome);
    }
    this.#addFilter(el("i", "mark critical"), "critical", (step) => step.isCritical);
    Object.assign(this.#list.element, { role: "listbox", ariaLabel: "Steps" });

    this.search.addEventListener("input", () => this.#refill());
    this.search.addEventListener("keydown", (event) => {
      const key = keyName(event);
      if (key === "ArrowDown" || key === "ArrowUp") this.step(key === "ArrowDown" ? 1 : -1);
      else if (key === "Enter") this.step(0);
      else return;
      event.preventDefault();
      if (key === "Enter") this.search.blur();
    });
    this.#order.addEventListener("change", () => {
      this.#order.blur();
      this.#refill();
    });
    build.onSelect.push((vertex) => {
      if (this.#shown.includes(vertex)) this.#list.reveal(this.#shown.indexOf(vertex));
      this.#redraw();
    });
    this.#refill();
  }

  /** @param {number} by So many places on in the list from the selected step, or else to its first. */
  step(by) {
    const at = this.#shown.findIndex((step) => step === this.#build.selected);
    this.#build.select(this.#shown[at < 0 ? 0 : clamp(at + by, 0, this.#shown.length - 1)]);
  }

  /**
   * @param {HTMLElement} symbol
   * @param {string} label
   * @param {(step: Vertex) => boolean} keeps
   */
  #addFilter(symbol, label, keeps) {
    const { length } = this.#build.steps.filter(keeps);
    const button = el("button", { ariaPressed: "false" }, symbol, `${length.toLocaleString("en")} ${label}`);
    button.addEventListener("click", () => {
      this.#filter = this.#filter === keeps ? undefined : keeps;
      for (const other of this.#filters.children) other.ariaPressed = String(other === button && !!this.#filter);
      this.#refill();
    });
    if (length > 0) this.#filters.append(button);
  }

  #refill() {
    const { steps } = this.#build;
    const matches = matcher(this.search.value);
    this.#shown = steps.filter((step, index) => (this.#filter?.(step) ?? true) && matches(this.#texts[index]));
    if (this.#order.selectedIndex === 1) this.#shown.sort((one, other) => other.took - one.took);
    const part = this.#shown.length < steps.length ? `${this.#shown.length.toLocaleString("en")} of ` : "";
    this.#total.textContent = part + count(steps.length, "step");
    this.#list.resize(this.#shown.length);
    this.#list.reveal(0);
    this.#redraw();
  }

  /** @param {Vertex} step */
  #render(step) {
    const ariaSelected = String(step === this.#build.selected);
    return el(
      "div",
      { className: "row", role: "option", ariaSelected, title: step.subject, onclick: () => this.#build.select(step) },
      mark(step.outcome),
      el("span", "name", step.name),
      el("span", "name dim subject", el("bdi", {}, step.subject)),
      el("span", "dim took", summary(step)),
    );
  }
}
