// The present contents of one memory, of any size.

import { count, el } from "../common/dom.js";
import { List, ROW_HEIGHT } from "../common/list.js";
import { elementOf, lengthOf } from "./machine.js";
import { grouped, hex, parseNumber } from "./numbers.js";

/** @import { Memory } from "./design.js" */
/** @import { Machine } from "./machine.js" */

/** A longer list would be taller than browsers let an element be. */
const MAX_ROWS = 1 << 19;
/** Of a character, in CSS pixels. */
const CHARACTER = 7.3;

/** @type {Record<string, (value: bigint, width: number) => string>} */
const RADIXES = {
  unsigned: (value) => String(value),
  signed: (value, width) => String(BigInt.asIntN(width, value)),
  hex,
};

export class Memories {
  #all;
  #machine;
  #list;
  #choice;
  #columns = 1;
  #isRadixChosen = false;
  #radix = el("select", { ariaLabel: "Radix of the memory" }, ...Object.keys(RADIXES).map((it) => el("option", {}, it)));
  #index = el("input", { ariaLabel: "Go to an index", placeholder: "Index", spellcheck: false });
  #shape = el("span", "dim spring");

  /**
   * @param {Memory[]} all There is at least one.
   * @param {() => Machine} machine
   * @param {() => void} redraw
   */
  constructor(all, machine, redraw) {
    this.#all = all;
    this.#machine = machine;
    this.#list = new List((row) => this.#render(row), redraw);
    Object.assign(this.#list.element, { role: "table", ariaLabel: "Words of the memory" });
    this.#choice = el("select", { ariaLabel: "Memory" });
    all.forEach(({ path }) => this.#choice.append(el("option", {}, path)));
    const longest = all.reduce((best, memory) => (lengthOf(memory) > lengthOf(best) ? memory : best));
    this.#choice.selectedIndex = all.indexOf(longest);
    this.#choice.addEventListener("change", () => this.#choose());
    this.#radix.addEventListener("change", () => (this.#isRadixChosen = true));
    this.#index.addEventListener("change", () => this.#goTo(this.#index.value));
    const header = el("header", {}, el("h2", {}, "Memory"), this.#choice, this.#shape, this.#index, this.#radix);
    this.element = el("section", { className: "memories", onchange: redraw }, header, this.#list.element);
    this.#choose();
  }

  get #memory() {
    return this.#all[this.#choice.selectedIndex];
  }

  #choose() {
    const { dimensions, width, signed } = this.#memory;
    const lengths = dimensions.map(([, length]) => length.toLocaleString("en"));
    this.#shape.textContent = [...lengths, count(width, "bit")].join(" × ");
    if (!this.#isRadixChosen) this.#radix.value = width > 64 ? "hex" : signed ? "signed" : "unsigned";
    this.#list.element.scrollTop = 0;
  }

  /** @param {string} text An index of the first dimension. */
  #goTo(text) {
    const [first, length] = this.#memory.dimensions[0];
    const number = parseNumber(text, 64);
    const offset = typeof number === "string" ? -1 : Number(BigInt.asIntN(64, number)) - first;
    const exists = offset >= 0 && offset < length;
    this.#index.ariaInvalid = String(!exists && text !== "");
    const position = offset * (lengthOf(this.#memory) / length);
    if (exists) this.#list.element.scrollTop = Math.floor(position / this.#columns) * ROW_HEIGHT;
  }

  draw() {
    const memory = this.#memory;
    const { width } = memory;
    const length = lengthOf(memory);
    const extremes = [(1n << BigInt(width)) - 1n, 1n << BigInt(width - 1)];
    const cell = 2 + Math.max(...extremes.map((value) => RADIXES[this.#radix.value](value, width).length));
    const label = elementOf(memory, length - 1).indices.join("").length + 1;
    const room = (this.#list.element.clientWidth - 20) / CHARACTER - label;
    const [fitting, needed] = [Math.max(1, room / cell), length / MAX_ROWS].map(Math.log2);
    this.#columns = 2 ** Math.max(Math.floor(fitting), Math.ceil(needed));
    this.element.style.cssText = `--cell: ${cell}ch; --label: ${label}ch`;
    this.#list.resize(Math.ceil(length / this.#columns));
    this.#list.draw();
  }

  /** @param {number} row */
  #render(row) {
    const [memory, first] = [this.#memory, row * this.#columns];
    const cells = Array.from({ length: Math.min(this.#columns, lengthOf(memory) - first) }, (_, column) => {
      const element = elementOf(memory, first + column);
      const value = this.#machine().read(element);
      const properties = { role: "cell", className: value ? "" : "dim", title: memory.path + element.indices.join("") };
      const unknown = this.#machine().unknownDigits(element);
      if (unknown) return el("span", properties, grouped(unknown, this.#radix.value === "hex" ? 4 : memory.width));
      return el("span", properties, RADIXES[this.#radix.value](value, memory.width));
    });
    const label = el("span", { role: "rowheader" }, elementOf(memory, first).indices.join(""));
    return el("div", { className: "row", role: "row" }, label, ...cells);
  }
}
