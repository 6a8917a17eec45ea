// Sorts the design's signals into the ports, the memories and the waveform.

import { Signal } from "../wave/signal.js";
import { Trace } from "../wave/trace.js";
import { elementOf, lengthOf } from "./machine.js";

/** @import { Scope, Variable } from "../wave/trace.js" */
/** @import { Declared, Interface, Vector } from "./machine.js" */
/** @import { Format } from "./numbers.js" */

/**
 * @typedef {Vector & Pick<Declared, "name" | "signed" | "clock"> & {variable: Variable}} Port
 * @typedef {Port & {value: Vector, enable: Vector}} Inout It carries `value` while `enable` is 1.
 * @typedef {Declared & {path: string, format?: Format}} Memory
 */

/** The longest array whose elements are in the waveform, and the longest port that is. */
const MAX_ELEMENTS = 64;
const MAX_PORT_ELEMENTS = 4096;
const MAX_SHOWN = 40;

export class Design {
  /** @type {Port[]} */
  inputs = [];
  /** @type {Port[]} */
  outputs = [];
  /** @type {Inout[]} Each is among the outputs too. */
  inouts = [];
  /** @type {Memory[]} */
  memories = [];
  /** @type {Map<number, Vector & {signal: Signal}>} What the waveform shows, by address. */
  signals = new Map();
  #formats;

  /**
   * @param {Interface} described
   * @param {{name: string, format: Format}[]} given The memories of the data file.
   */
  constructor(described, given) {
    const { scopes, precision } = described;
    this.#formats = new Map(given.map(({ name, format }) => [`main.${name}.mem`, format]));
    this.described = described;
    /** The page's unit of time is a nanosecond, unless the design's tick is longer. */
    const exponent = Math.max(precision, -9);
    this.ticksPerUnit = 10n ** BigInt(exponent - precision);
    this.trace = new Trace(precision === 0 ? null : { factor: 1, exponent });
    this.tops = scopes.filter(({ parent, module }) => parent === null && module !== null);

    /** @type {(at: number | null) => Scope} */
    const scopeAt = (at) => (at === null ? this.trace.root : scopeAt(scopes[at].parent).scope(scopes[at].name));
    scopes.forEach((scope, index) => {
      for (const declared of scope.signals) this.#add(declared, scopeAt(index), this.tops.includes(scope));
    });
    for (const { address, value, enable } of described.inouts) {
      const port = this.outputs.find((output) => output.address === address);
      if (!port) continue;
      const flag = { address: enable, width: 1, four_states: false };
      this.inouts.push({ ...port, value: { ...port, address: value }, enable: flag });
    }
  }

  /** @param {Declared["kind"]} kind */
  #portsOf(kind) {
    if (kind === "input") return this.inputs;
    return kind === "output" || kind === "inout" ? this.outputs : undefined;
  }

  /**
   * @param {Declared} declared
   * @param {Scope} scope
   * @param {boolean} isTop
   */
  #add(declared, scope, isTop) {
    const { name, kind, clock, dimensions } = declared;
    const path = scope.pathOf(name);
    const format = this.#formats.get(path);
    const signed = format?.kind === "Integer" ? format.signed : declared.signed;
    const ports = isTop ? this.#portsOf(kind) : undefined;
    if (dimensions.length > 0) this.memories.push({ ...declared, signed, path, format });
    if (lengthOf(declared) > (ports ? MAX_PORT_ELEMENTS : MAX_ELEMENTS)) return;

    const range = declared.range && declared.width > 1 ? `[${declared.range.join(":")}]` : undefined;
    for (let position = 0; position < lengthOf(declared); position++) {
      const { indices, ...vector } = elementOf(declared, position);
      const signal = this.signals.get(vector.address)?.signal ?? new Signal("bits", vector.width);
      this.signals.set(vector.address, { ...vector, signal });
      const within = indices.length > 0 ? scope.scope(name + indices.slice(0, -1).join("")) : scope;
      const variable = within.add(indices.at(-1) ?? name, signal, { range, signed });
      const label = this.tops.length > 1 ? variable.path : name + indices.join("");
      ports?.push({ name: label, ...vector, signed, clock, variable });
    }
  }

  /** What the waveform shows at first: the ports, and then the other signals of the tops, each under one name. */
  firstShown() {
    const ports = [...this.inputs, ...this.outputs].map((port) => port.variable);
    const seen = new Set(ports.map((variable) => variable.signal));
    const others = this.tops.flatMap((top) => this.trace.root.scope(top.name).variables);
    return [...ports, ...others.filter(({ signal }) => !seen.has(signal) && seen.add(signal))].slice(0, MAX_SHOWN);
  }
}
