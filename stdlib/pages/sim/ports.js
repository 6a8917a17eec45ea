// A control for each input, and the present value of each output.

import { el } from "../common/dom.js";
import { grouped, hex, parseNumber, readable } from "./numbers.js";

/** @import { Bench } from "./bench.js" */
/** @import { Design, Inout, Port } from "./design.js" */

/** @typedef {{parts: Node[], show: (value: bigint, unknown?: string) => void}} Control */

export class Ports {
  /** @type {Port[]} The inputs that each cycle raises and lowers. */
  clocks;
  /** @type {{port: Port, control: Control, shown?: bigint | string}[]} */
  #rows = [];
  #bench;
  #changed;
  #inputs;
  #inouts;

  /**
   * @param {Design} design
   * @param {() => Bench} bench
   * @param {() => void} changed Called after an input was set.
   */
  constructor({ inputs, inouts, outputs }, bench, changed) {
    this.#bench = bench;
    this.#changed = changed;
    this.clocks = inputs.filter((input) => input.clock);
    this.#inputs = this.#group("Inputs", inputs, (it) => (it.width === 1 ? this.#toggle(it) : this.#field(it)));
    this.#inouts = this.#group("Drive from outside", inouts, (inout) => this.#driver(inout));
    this.element = el("div", "ports", this.#inputs, this.#inouts, this.#group("Outputs", outputs, display));
  }

  draw() {
    const { machine, hasEnded } = this.#bench();
    this.#inputs.disabled = hasEnded;
    this.#inouts.disabled = hasEnded;
    for (const row of this.#rows) {
      const value = machine.read(row.port);
      const unknown = machine.unknownDigits(row.port);
      if ((unknown ?? value) !== row.shown) row.control.show(value, unknown);
      row.shown = unknown ?? value;
    }
  }

  /** Drops what was typed but not taken. */
  reset() {
    this.#rows.forEach((row) => delete row.shown);
  }

  /**
   * @template {Port} Some
   * @param {string} heading
   * @param {Some[]} ports
   * @param {(port: Some) => Control} controlOf
   */
  #group(heading, ports, controlOf) {
    const group = el("fieldset", { hidden: ports.length === 0, ariaLabel: heading }, el("h2", {}, heading));
    for (const port of ports) {
      const control = controlOf(port);
      this.#rows.push({ port, control });
      const name = el("span", { className: "name", title: port.name }, port.name, el("span", "dim", port.variable.range));
      group.append(el("div", "port", name, ...control.parts));
    }
    return group;
  }

  /**
   * @param {Port} input
   * @param {bigint} value
   */
  #set(input, value) {
    this.#bench().set(input, value);
    this.#changed();
  }

  /**
   * @param {Port} input
   * @returns {Control}
   */
  #toggle(input) {
    const button = el("button", { role: "switch", ariaLabel: input.name, disabled: input.clock === true });
    button.addEventListener("click", () => this.#set(input, this.#bench().machine.read(input) ^ 1n));
    /** @param {bigint} value */
    const show = (value) => Object.assign(button, { ariaChecked: String(value === 1n), textContent: String(value) });
    if (input.clock === null) return { parts: [button], show };

    const box = el("input", { type: "checkbox", checked: input.clock, ariaLabel: `${input.name} is a clock` });
    box.addEventListener("change", () => {
      this.clocks = box.checked ? [...this.clocks, input] : this.clocks.filter((clock) => clock !== input);
      button.disabled = box.checked;
      if (box.checked) this.#set(input, 0n);
      box.blur();
    });
    const title = "Each cycle raises and lowers it. Without this, you set it yourself.";
    return { parts: [el("label", { className: "dim", title }, box, "clock"), button], show };
  }

  /**
   * @param {Port} input
   * @returns {Control}
   */
  #field(input) {
    const { field, problem, complain } = numberField(input.name, input.width);
    /** @param {bigint} value */
    const show = (value) => {
      field.value = readable(value, input);
      complain("");
    };
    /** @param {bigint | string} value */
    const take = (value) => {
      if (typeof value === "string") return complain(value);
      this.#set(input, value);
      show(value);
    };
    field.addEventListener("change", () => take(parseNumber(field.value, input)));
    field.addEventListener("keydown", (event) => {
      const present = this.#bench().machine.read(input);
      if (event.key === "Escape") show(present);
      if (event.key !== "ArrowUp" && event.key !== "ArrowDown") return;
      event.preventDefault();
      take(BigInt.asUintN(input.width, present + (event.key === "ArrowUp" ? 1n : -1n)));
    });
    return { parts: [field, problem], show };
  }

  /**
   * @param {Inout} inout
   * @returns {Control}
   */
  #driver(inout) {
    const { field, problem, complain } = numberField(`Drive ${inout.name}`, inout.width);
    field.title = "A number overrides the design's own drivers, and z lets go.";
    /** @type {bigint | undefined} */
    let shown;
    const revert = () => {
      shown = this.#bench().driven(inout);
      field.value = shown === undefined ? "z" : readable(shown, inout);
      complain("");
    };
    field.addEventListener("change", () => {
      const value = /^\s*z?\s*$/i.test(field.value) ? undefined : parseNumber(field.value, inout);
      if (typeof value === "string") return complain(value);
      this.#bench().drive(inout, value);
      this.#changed();
      revert();
    });
    field.addEventListener("keydown", (event) => event.key === "Escape" && revert());
    revert();
    // The design changes the net too, and that must not wipe out what is being typed.
    const show = () => shown !== this.#bench().driven(inout) && revert();
    return { parts: [field, problem], show };
  }
}

/**
 * A field, and the place below it for what is wrong with its text.
 * @param {string} label
 * @param {number} width
 */
function numberField(label, width) {
  const field = el("input", { ariaLabel: label, spellcheck: false, onfocus: () => field.select() });
  field.classList.toggle("wide", width > 48);
  const problem = el("p", { className: "problem", role: "alert", hidden: true });
  /** @param {string} text */
  const complain = (text) => {
    field.ariaInvalid = String(text !== "");
    Object.assign(problem, { textContent: text, hidden: text === "" });
  };
  return { field, problem, complain };
}

/**
 * @param {Port} output
 * @returns {Control}
 */
function display(output) {
  const { width, name } = output;
  const value = el("output", { ariaLabel: name, ariaLive: "off" });
  const aside = el("span", "dim aside");
  /** @type {Control["show"]} */
  const show = (bits, unknown) => {
    value.textContent = unknown ? grouped(unknown, width) : readable(bits, output);
    value.className = width > 1 ? "" : bits ? "lamp lit" : "lamp";
    aside.textContent = width > 3 && width <= 32 ? `0x${unknown ? grouped(unknown, 4) : hex(bits, width)}` : "";
  };
  return { parts: [aside, value], show };
}
