// A source file, with the counts of the selected scope beside its lines.

import { el, oncePerFrame } from "../common/dom.js";
import { List, ROW_HEIGHT } from "../common/list.js";
import { grade } from "./model.js";

/** @import { Model, Point } from "./model.js" */

export class Source {
  #model;
  #file = "";
  /** @type {string[]} */
  #lines = [];
  /** @type {Map<number, Point[]>} */
  #points = new Map();
  /** @type {List} */
  #list = new List((index) => this.#row(index + 1), oncePerFrame(() => this.#list.draw()));
  #files = el("select", { ariaLabel: "File" });
  #absent = el("span", "dim", "This file could not be read when the page was made.");
  #headings = el(
    "div",
    "row headings",
    el("h2", "number", "Line"),
    el("h2", { className: "number count", title: "How often its first statement ran" }, "Runs"),
    el("h2", { className: "number share", title: "How many of its points are covered" }, "Points"),
  );
  element = el("section", "source", el("header", {}, this.#files, this.#absent), this.#headings, this.#list.element);

  /** @param {Model} model */
  constructor(model) {
    this.#model = model;
    model.onFilter.push(() => {
      const files = new Set(model.points.map(({ file }) => file));
      // The end of a path says the most, and a long one is cut short.
      const options = [...files].map((file) => el("option", { value: file }, file.replace(/(.*)\/(.*)/, "$2 in $1")));
      this.#files.replaceChildren(...options);
      this.#open("");
    });
    model.onPoint.push(() => this.#show(model.point));
    this.#files.onchange = () => this.#choose(model.points.filter(({ file }) => file === this.#files.value));
    this.#list.element.addEventListener("pointerdown", (event) => {
      this.#choose(this.#points.get(this.#list.indexAt(event) + 1) ?? []);
    });
  }

  /** @param {Point[]} points */
  #choose(points) {
    if (points.length > 0) this.#model.select(points.find(({ isCovered }) => !isCovered) ?? points[0]);
  }

  /** @param {string} file */
  #open(file) {
    const lines = this.#model.lines.get(file);
    this.#file = file;
    this.#files.value = file;
    this.#absent.hidden = lines !== undefined || file === "";
    this.#lines = lines ?? [];
    this.#points.clear();
    for (const point of this.#model.points.filter((point) => point.file === file)) {
      if (!this.#points.has(point.line)) this.#points.set(point.line, []);
      this.#points.get(point.line)?.push(point);
    }
    this.#list.resize(this.#lines.length);
  }

  /** @param {Point | undefined} point */
  #show(point) {
    if (point && point.file !== this.#file) this.#open(point.file);
    const [first, end] = this.#list.inSight();
    if (point && (point.line <= first || point.line > end)) {
      this.#list.element.scrollTop = point.line * ROW_HEIGHT - this.#list.element.clientHeight / 2;
    }
    this.#list.draw();
  }

  /** @param {number} line */
  #row(line) {
    const points = this.#points.get(line) ?? [];
    const covered = points.filter(({ isCovered }) => isCovered).length;
    const runs = points.filter(({ kind }) => kind === "line");
    // The first statement speaks for the line, in all instances.
    const firsts = runs.filter(({ column }) => column === runs[0].column);
    const count = firsts.reduce((sum, { count }) => sum + count, 0).toLocaleString("en");
    const className = `row ${points.length > 0 ? grade((100 * covered) / points.length) : ""}`;
    return el(
      "div",
      { className, ariaSelected: String(line === this.#model.point?.line) },
      el("span", "number dim", String(line)),
      el("span", "number count", runs.length > 0 && count),
      el("span", "number share", points.length > 1 || runs.length < points.length ? `${covered}/${points.length}` : ""),
      el("code", "name", this.#lines[line - 1]),
    );
  }
}
