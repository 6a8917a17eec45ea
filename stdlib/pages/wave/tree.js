// The scopes and their variables, or the variables that match a search.

import { clamp, count, el, icon, iconButton, matcher, oncePerFrame } from "../common/dom.js";
import { List } from "../common/list.js";
import { keyName } from "../common/shell.js";
import { Scope } from "./trace.js";

/** @import { Rows } from "./rows.js" */
/** @import { Trace, Variable } from "./trace.js" */

const ICONS = {
  closed: "M6 4l4 4-4 4",
  open: "M4 6l4 4 4-4",
  bit: "M1.5 11.5H5v-7h6v7h3.5",
  bits: "M1.5 8l2.5-3.5h8L14.5 8 12 11.5H4z",
  real: "M1.5 8C4 0 6.5 4 8 8s4 8 6.5 0",
  text: "M4 4h8M8 4v8.5",
  event: "M8 13V3M5 6.5 8 3l3 3.5",
};

export class Tree {
  /** @type {(Scope | Variable)[]} */
  #items = [];
  /** The item that the keys act on. */
  #at = 0;
  #footer = el("footer");
  #trace;
  #rows;
  #variables;
  #paths;
  #open;
  redraw = oncePerFrame(() => this.#list.draw());
  /** @type {List} */
  #list = new List((index) => this.#render(index), this.redraw);
  search = el("input", { type: "search", placeholder: "Find signals  /", ariaLabel: "Find", spellcheck: false });
  element = el("aside", "side tree", this.search, this.#list.element, this.#footer);

  /**
   * @param {Trace} trace
   * @param {Rows} rows
   */
  constructor(trace, rows) {
    this.#trace = trace;
    this.#rows = rows;
    this.#variables = trace.variables();
    this.#paths = this.#variables.map(({ path, range }) => (path + range).toLowerCase());
    // Open down to the first scope that offers a choice.
    const offersNone = (/** @type {Scope} */ scope) => scope.scopes.size === 1 && scope.variables.length === 0;
    this.#open = new Set(trace.root.descendants(offersNone));
    Object.assign(this.#list.element, { role: "tree", ariaLabel: "Scopes and signals" });
    this.search.addEventListener("input", () => this.#refill(0));
    this.search.addEventListener("focus", () => this.search.select());
    this.search.addEventListener("keydown", (event) => this.#key(keyName(event)) && event.preventDefault());
    this.#refill(0);
  }

  get #query() {
    return this.search.value.trim();
  }

  /** @param {number} at */
  #refill(at) {
    const total = count(this.#variables.length, "signal");
    if (this.#query) {
      const matches = matcher(this.#query);
      const found = this.#variables.filter((_, index) => matches(this.#paths[index]));
      // What has just this name comes before what only holds it.
      const query = this.#query.toLowerCase();
      /** @param {Variable} variable */
      const isExact = ({ label, path, range }) =>
        [label, label + range, path, path + range].some((it) => it.toLowerCase().replace(/^\\/, "") === query);
      this.#items = [...found.filter(isExact), ...found.filter((variable) => !isExact(variable))];
      this.#footer.textContent = `${found.length.toLocaleString("en")} of ${total}`;
    } else {
      this.#items = [];
      this.#addItems(this.#trace.root);
      this.#footer.textContent = total;
    }
    this.#list.resize(this.#items.length);
    this.#goTo(at);
  }

  /** @param {Scope} scope */
  #addItems(scope) {
    for (const inner of scope.scopes.values()) {
      this.#items.push(inner);
      if (this.#open.has(inner)) this.#addItems(inner);
    }
    for (const variable of scope.variables) {
      this.#items.push(variable);
      if (variable.parts && this.#open.has(variable.parts)) this.#addItems(variable.parts);
    }
  }

  /** @param {number} index */
  #goTo(index) {
    this.#at = clamp(index, 0, this.#items.length - 1);
    this.#list.reveal(this.#at);
    this.redraw();
  }

  /**
   * Opens or closes a scope, and shows or hides a variable.
   * @param {number} index
   */
  #toggle(index) {
    const item = this.#items[index];
    if (item instanceof Scope) {
      this.#fold(item, index);
    } else if (item) {
      const row = this.#rows.byVariable.get(item);
      if (row) this.#rows.remove([row]);
      else this.#rows.add([item]);
      this.#goTo(index);
    }
  }

  /**
   * Opens or closes a scope, or the parts of a variable.
   * @param {Scope} scope
   * @param {number} index Of its item.
   */
  #fold(scope, index) {
    if (!this.#open.delete(scope)) this.#open.add(scope);
    this.#refill(index);
  }

  /**
   * Whether the key meant something here.
   * @param {string} key
   */
  #key(key) {
    const item = this.#items[this.#at];
    if (key === "ArrowDown" || key === "ArrowUp") {
      this.#goTo(this.#at + (key === "ArrowDown" ? 1 : -1));
    } else if (key === "Enter") {
      if (item instanceof Scope) this.#toggle(this.#at);
      else if (item) this.#rows.add([item]);
    } else if (key === "Shift+Enter") {
      const scope = item instanceof Scope ? item : (item?.parts ?? item?.scope);
      this.#rows.add(this.#query ? /** @type {Variable[]} */ (this.#items) : (scope?.variables ?? []));
    } else if (key === "Escape") {
      if (this.#query) {
        this.search.value = "";
        this.#refill(0);
      }
      this.search.blur();
    } else if (!this.#query && item && (key === "ArrowLeft" || key === "ArrowRight")) {
      const scope = item instanceof Scope ? item : (item.parts ?? item.scope);
      const index = this.#items.findIndex((other) => scope === (other instanceof Scope ? other : other.parts));
      if (index >= 0 && this.#open.has(scope) === (key === "ArrowLeft")) this.#fold(scope, index);
    } else {
      return false;
    }
    return true;
  }

  /** @param {number} index */
  #render(index) {
    const item = this.#items[index];
    const row = el("div", { className: "row", role: "treeitem", title: item.path, onclick: () => this.#toggle(index) });
    row.classList.toggle("current", index === this.#at);
    const depth = item instanceof Scope ? item.depth - 1 : this.#query ? 0 : item.scope.depth;
    row.style.paddingLeft = `${8 + 12 * Math.min(depth, 12)}px`;
    if (item instanceof Scope) {
      const isOpen = this.#open.has(item);
      row.ariaExpanded = String(isOpen);
      row.append(icon(isOpen ? ICONS.open : ICONS.closed), el("span", "name spring", item.name));
      const add = iconButton("Show all its signals", "M8 3.5v9M3.5 8h9", () => this.#rows.add(item.variables));
      add.addEventListener("click", (event) => event.stopPropagation());
      if (item.variables.length > 0) row.append(add);
    } else {
      row.ariaChecked = String(this.#rows.byVariable.has(item));
      const name = el("span", "name", this.#query ? item.label : item.name, el("span", "dim", item.range));
      row.append(icon(ICONS[item.width === 1 ? "bit" : item.kind]), name);
      if (this.#query) row.append(el("span", "name dim place", el("bdi", {}, item.scope.path)));
      else if (item.parts) row.append(this.#partsButton(item.parts, index));
    }
    return row;
  }

  /**
   * @param {Scope} parts
   * @param {number} index Of their variable's item.
   */
  #partsButton(parts, index) {
    const isOpen = this.#open.has(parts);
    const label = isOpen ? "Hide its parts" : "List its parts";
    const button = iconButton(label, isOpen ? ICONS.open : ICONS.closed, () => this.#fold(parts, index));
    button.classList.add("parts");
    button.addEventListener("click", (event) => event.stopPropagation());
    return button;
  }
}
