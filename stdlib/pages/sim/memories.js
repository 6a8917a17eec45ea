// The present contents of one memory, of any size.

import { CHARACTER } from "../common/canvas.js";
import { count, el } from "../common/dom.js";
import { List, ROW_HEIGHT } from "../common/list.js";
import { elementOf, lengthOf, strideOf } from "./machine.js";
import { grouped, hex, inFormat, parseNumber } from "./numbers.js";

/** @import { Memory } from "./design.js" */
/** @import { Machine } from "./machine.js" */

/** A longer list would be taller than browsers let an element be. */
const MAX_ROWS = 1 << 19;
const LONGEST_FLOAT = 24;
const AS_GIVEN = "as in the data";

/** @type {Record<string, (value: bigint, memory: Memory) => string>} */
const RADIXES = {
  unsigned: (value) => String(value),
  signed: (value, { width }) => String(BigInt.asIntN(width, value)),
  hex: (value, { width }) => hex(value, width),
  [AS_GIVEN]: (value, { width, format }) => (format ? inFormat(value, width, format) : String(value)),
};

export class Memories {
  #all;
  #machine;
  #list;
  #choice;
  #columns = 1;
  #isRadixChosen = false;
  #isMemoryChosen = false;
  /** @type {number[]} Of each memory's words, when the bench had made `#steps` steps. */
  #checksums = [];
  #steps = 0;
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
    this.#choice.addEventListener("change", () => {
      this.#isMemoryChosen = true;
      this.#choice.blur();
      this.#choose();
    });
    this.#radix.addEventListener("change", () => {
      this.#isRadixChosen = true;
      this.#radix.blur();
    });
    this.#index.addEventListener("change", () => this.#goTo(this.#index.value));
    const header = el("header", {}, el("h2", {}, "Memory"), this.#choice, this.#shape, this.#index, this.#radix);
    this.element = el("section", { className: "memories", onchange: redraw }, header, this.#list.element);
    this.#choose();
    this.reset();
  }

  /** Takes the present contents as those from which changes count. */
  reset() {
    this.#checksums = this.#all.map((memory) => checksum(this.#machine(), memory));
  }

  /**
   * Shows a memory that has changed, unless the user has chosen one. Those of the data file come first.
   * @param {number} steps How many the bench has made. Only a step changes a memory.
   */
  follow(steps) {
    if (this.#isMemoryChosen || steps === this.#steps) return;
    this.#steps = steps;
    const before = this.#checksums;
    this.reset();
    const changed = this.#all.filter((_, index) => this.#checksums[index] !== before[index]);
    const given = changed.filter(({ format }) => format);
    const candidates = given.length > 0 ? given : changed;
    if (candidates.length === 0 || candidates.includes(this.#memory)) return;
    this.#choice.selectedIndex = this.#all.indexOf(candidates[0]);
    this.#choose();
  }

  get #memory() {
    return this.#all[this.#choice.selectedIndex];
  }

  #choose() {
    const { dimensions, width, signed, format } = this.#memory;
    const lengths = dimensions.map(([, length]) => length.toLocaleString("en"));
    this.#shape.textContent = [...lengths, count(width, "bit")].join(" × ");
    this.#radix.options[this.#radix.length - 1].hidden = !format;
    if (!this.#isRadixChosen || this.#radix.selectedOptions[0].hidden) {
      const plain = width > 64 ? "hex" : signed ? "signed" : "unsigned";
      this.#radix.value = format ? AS_GIVEN : plain;
    }
    this.#list.element.scrollTop = 0;
  }

  /** @param {string} text An index of the first dimension. */
  #goTo(text) {
    const [first, length] = this.#memory.dimensions[0];
    const number = parseNumber(text, { width: 64, signed: true });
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
    const extremes = [(1n << BigInt(width)) - 1n, (1n << BigInt(width - 1)) | 1n];
    const lengths = extremes.map((value) => RADIXES[this.#radix.value](value, memory).length);
    const isFloat = this.#radix.value === AS_GIVEN && memory.format?.kind === "Float";
    const cell = 2 + (isFloat ? LONGEST_FLOAT : Math.max(...lengths));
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
    const memory = this.#memory;
    const first = row * this.#columns;
    const cells = Array.from({ length: Math.min(this.#columns, lengthOf(memory) - first) }, (_, column) => {
      const element = elementOf(memory, first + column);
      const value = this.#machine().read(element);
      const properties = { role: "cell", className: value ? "" : "dim", title: memory.path + element.indices.join("") };
      const unknown = this.#machine().unknownDigits(element);
      if (unknown) return el("span", properties, grouped(unknown, this.#radix.value === "hex" ? 4 : memory.width));
      return el("span", properties, RADIXES[this.#radix.value](value, memory));
    });
    const label = el("span", { role: "rowheader" }, elementOf(memory, first).indices.join(""));
    return el("div", { className: "row", role: "row" }, label, ...cells);
  }
}

/**
 * A copy to compare with would double the page's memory.
 * @param {Machine} machine
 * @param {Memory} memory
 */
function checksum({ halves }, memory) {
  const end = (memory.address + lengthOf(memory) * strideOf(memory)) / 4;
  let sum = 0;
  for (let at = memory.address / 4; at < end; at++) sum = Math.imul(sum ^ (sum >>> 15) ^ halves[at], 0x01000193);
  return sum;
}
