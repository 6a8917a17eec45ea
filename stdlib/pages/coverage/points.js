// The list of the selected scope's points, and the tests that reached the selected one.

import { count, el, oncePerFrame } from "../common/dom.js";
import { List } from "../common/list.js";

/** @import { Model, Point } from "./model.js" */

const HEADINGS = ["Kind", "Point", "Scope", "Line", "Count"];

export class Points {
  #model;
  /** @type {Point[]} */
  #rows = [];
  /** @type {List} */
  #list = new List((index) => this.#row(this.#rows[index]), oncePerFrame(() => this.#list.draw()));
  #details = el("aside", "reached");
  #headings = el("div", "row headings", el("span"), ...HEADINGS.map((text) => el("h2", {}, text)));
  element = el("section", "points", el("div", "table", this.#headings, this.#list.element), this.#details);

  /** @param {Model} model */
  constructor(model) {
    this.#model = model;
    model.onFilter.push(() => {
      this.#rows = model.points.filter(({ isCovered }) => !(model.onlyMissed && isCovered));
      this.#list.resize(this.#rows.length);
    });
    model.onPoint.push(() => {
      if (this.#index >= 0) this.#list.reveal(this.#index);
      this.#list.draw();
      this.#details.replaceChildren(...(model.point ? this.#describe(model.point) : ["Nothing to cover."]));
    });
    this.#list.element.addEventListener("pointerdown", (event) => {
      model.select(this.#rows[this.#list.indexAt(event)] ?? model.point);
    });
  }

  get #index() {
    return this.#rows.findIndex((point) => point === this.#model.point);
  }

  /** @param {number} rows */
  step(rows) {
    this.#model.select(this.#rows[this.#index + rows] ?? this.#model.point);
  }

  /** @param {Point} point */
  #row(point) {
    return el(
      "div",
      { className: "row", ariaSelected: String(point === this.#model.point) },
      el("span", `mark ${point.isCovered ? "covered" : "missed"}`),
      el("span", "dim", point.kind),
      el("code", "name", point.name),
      el("span", { className: "name dim", title: point.scope.path }, point.scope.path),
      el("span", "number dim", String(point.line)),
      el("span", "number count", point.count.toLocaleString("en")),
    );
  }

  /** @param {Point} point */
  #describe(point) {
    const { kind, name, file, line, reachedBy, tests } = point;
    const unnamed = reachedBy - tests.length;
    const names = tests.map((test) => el("li", {}, this.#model.tests[test]));
    return [
      el("b", {}, `${kind} ${name}`),
      el("p", "dim", `${file}:${line}`),
      el("p", `verdict ${point.isCovered ? "covered" : "missed"}`, verdict(point)),
      ...(reachedBy > 0 ? [el("h2", {}, `Reached by ${count(reachedBy, "test")}`)] : []),
      el("ul", {}, ...names, unnamed > 0 && el("li", "dim", `and ${unnamed} more`)),
    ];
  }
}

/** @param {Point} point */
function verdict(point) {
  if (point.count === 0) return point.kind === "assertion" ? "Vacuous: it never checked anything" : "Never reached";
  return `Reached ${count(point.count, "time")}${point.isCovered ? "" : `, of the ${point.goal} that it needs`}`;
}
