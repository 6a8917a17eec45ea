// The tree of scopes, each with how much of it is covered.

import { el, icon, matcher, oncePerFrame } from "../common/dom.js";
import { List } from "../common/list.js";
import { formatPercent, grade } from "./model.js";

/** @import { Model, Scope } from "./model.js" */

export class Hierarchy {
  #model;
  /** @type {Scope[]} */
  #rows = [];
  #redraw = oncePerFrame(() => this.#list.draw());
  /** @type {List} */
  #list = new List((index) => this.#row(this.#rows[index]), this.#redraw);
  search = el("input", { type: "search", placeholder: "Search scopes (/)", oninput: () => this.#fill() });
  element = el("nav", "side hierarchy", this.search, this.#list.element);

  /** @param {Model} model */
  constructor(model) {
    this.#model = model;
    model.onFilter.push(() => this.#fill());
    this.#list.element.addEventListener("pointerdown", (event) => {
      const scope = this.#rows[this.#list.indexAt(event)];
      if (!scope) return;
      const isOnArrow = event.target instanceof Element && event.target.closest(".arrow");
      scope.isOpen = isOnArrow ? !scope.isOpen : true;
      if (isOnArrow) this.#fill();
      else model.filter({ scope });
    });
  }

  /** @param {number} rows */
  step(rows) {
    const index = this.#rows.indexOf(this.#model.scope) + rows;
    if (!this.#rows[index]) return;
    this.#rows[index].isOpen = true;
    this.#model.filter({ scope: this.#rows[index] });
    this.#list.reveal(index);
  }

  #fill() {
    const { root, kind, onlyMissed } = this.#model;
    const query = this.search.value.trim();
    const matches = matcher(query);
    const all = [...root.walk((scope) => query !== "" || scope.isOpen)];
    /** @param {Scope} scope */
    const hasPoints = ({ totals }) => (onlyMissed ? totals.percent(kind) < 100 : totals.percent(kind) >= 0);
    this.#rows = all.filter((scope) => scope === root || (hasPoints(scope) && matches(scope.path.toLowerCase())));
    this.#list.resize(this.#rows.length);
    this.#list.draw();
  }

  /** @param {Scope} scope */
  #row(scope) {
    const isFlat = this.search.value.trim() !== "";
    const percent = scope.totals.percent(this.#model.kind);
    const opens = !isFlat && scope.children.size > 0;
    const arrow = el("span", "arrow", opens && icon(scope.isOpen ? "M4 6l4 4 4-4" : "M6 4l4 4-4 4"));
    arrow.style.marginLeft = `${isFlat ? 0 : scope.depth * 12}px`;
    const bar = el("span", `bar ${grade(percent)}`);
    bar.style.setProperty("--share", `${percent}%`);
    return el(
      "div",
      { className: "row", title: scope.path, ariaSelected: String(scope === this.#model.scope) },
      arrow,
      el("span", "name spring", isFlat ? scope.path : scope.name),
      el("span", "number percent", formatPercent(percent)),
      bar,
    );
  }
}
