// Sorts the design's signals into the ports, the memories and the waveform.

import { Signal } from "../wave/signal.js";
import { Trace } from "../wave/trace.js";
import { elementOf, lengthOf } from "./machine.js";

/** @import { Scope, Variable } from "../wave/trace.js" */
/** @import { Declared, Interface, Vector } from "./machine.js" */

/**
 * @typedef {Vector & Pick<Declared, "name" | "signed" | "clock"> & {variable: Variable}} Port
 * @typedef {Declared & {path: string}} Memory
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
  /** @type {Memory[]} */
  memories = [];
  /** @type {Map<number, Vector & {signal: Signal}>} What the waveform shows, by address. */
  signals = new Map();

  /** @param {Interface} described */
  constructor(described) {
    const { scopes, precision } = described;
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
  }

  /**
   * @param {Declared} declared
   * @param {Scope} scope
   * @param {boolean} isTop
   */
  #add(declared, scope, isTop) {
    const { name, kind, signed, clock, dimensions } = declared;
    const ports = !isTop ? undefined : kind === "input" ? this.inputs : kind === "output" ? this.outputs : undefined;
    if (dimensions.length > 0) this.memories.push({ ...declared, path: scope.pathOf(name) });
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
