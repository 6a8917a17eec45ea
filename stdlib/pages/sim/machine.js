// One instance of the design's WebAssembly module. `sim/crates/wasm` writes the module, and its `Interface`.

/** @import { Message } from "./format.js" */

/**
 * A value in the module's memory: it has whole words of 8 bytes, the lowest first. In four states, those are the
 * bits that are 1 or Z, and as many words follow with the bits that are 0 or 1.
 * @typedef {{address: number, width: number, four_states: boolean}} Vector
 *
 * @typedef {object} Declared A vector, or an array of them.
 * @property {string} name
 * @property {"input" | "output" | "inout" | "wire" | "reg"} kind
 * @property {number} address
 * @property {number} width
 * @property {boolean} four_states
 * @property {boolean} signed
 * @property {[number, number] | null} range
 * @property {[number, number][]} dimensions The first index and the length of each.
 * @property {boolean | null} clock Of an input that may be a clock: whether to take it for one.
 *
 * @typedef {object} Interface
 * @property {{name: string, parent: number | null, module: string | null, signals: Declared[]}[]} scopes
 * @property {number} precision
 * @property {number | null} time
 * @property {string} printed
 * @property {Message[]} messages
 * @property {{address: number, message: Message}[]} checks
 * @property {{address: number, value: number, enable: number}[]} inouts
 */

/** What a time step gives. */
export const OUTCOMES = /** @type {const} */ (["settled", "failing", "endless"]);

/**
 * @param {WebAssembly.Module} module
 * @returns {Interface}
 */
export function interfaceOf(module) {
  return JSON.parse(new TextDecoder().decode(WebAssembly.Module.customSections(module, "fud3")[0]));
}

/**
 * How many bytes one plane of a vector takes.
 * @param {number} width
 */
export function sizeOf(width) {
  return 8 * Math.ceil(width / 64);
}

/**
 * How many bytes a vector takes, with all its planes.
 * @param {Omit<Vector, "address">} vector
 */
export function strideOf({ width, four_states }) {
  return sizeOf(width) * (four_states ? 2 : 1);
}

/**
 * How many vectors it has.
 * @param {Declared} declared
 */
export function lengthOf({ dimensions }) {
  return dimensions.reduce((product, [, length]) => product * length, 1);
}

/**
 * One of its vectors, with the indices that name it, such as `[2]` and `[0]`.
 * @param {Declared} declared
 * @param {number} position
 */
export function elementOf({ address, width, four_states, dimensions }, position) {
  /** @type {string[]} */
  const indices = [];
  dimensions.reduceRight((rest, [first, length]) => {
    indices.unshift(`[${first + (rest % length)}]`);
    return Math.floor(rest / length);
  }, position);
  return { address: address + position * strideOf({ width, four_states }), width, four_states, indices };
}

export class Machine {
  #step;
  #words;

  /**
   * The design as time 0 left it.
   * @param {WebAssembly.Module} module
   * @param {(message: number) => void} report
   */
  static async start(module, report) {
    return new Machine(await WebAssembly.instantiate(module, { fud3: { report } }));
  }

  /** @param {WebAssembly.Instance} instance */
  constructor({ exports }) {
    const { buffer } = /** @type {WebAssembly.Memory} */ (exports.memory);
    this.#step = /** @type {() => number} */ (exports.step);
    this.#words = new BigUint64Array(buffer);
    this.halves = new Uint32Array(buffer);
    this.bytes = new Uint8Array(buffer);
  }

  /** Runs all that follows from what was written. */
  step() {
    return OUTCOMES[this.#step()];
  }

  /**
   * Its bits, with X and Z as 0.
   * @param {Vector} vector
   */
  read({ address, width, four_states }) {
    const values = this.#load(address, width);
    return four_states ? values & this.#load(address + sizeOf(width), width) : values;
  }

  /**
   * A character for each of its bits, if any is X or Z.
   * @param {Vector} vector
   */
  unknownDigits({ address, width, four_states }) {
    if (!four_states) return undefined;
    const binary = (/** @type {number} */ at) => this.#load(at, width).toString(2).padStart(width, "0");
    const known = binary(address + sizeOf(width));
    if (!known.includes("0")) return undefined;
    return Array.from(binary(address), (digit, at) => (known[at] === "1" ? digit : "xz"[Number(digit)])).join("");
  }

  /**
   * Whether a vector of one bit is 1. It is quicker than reading.
   * @param {Vector} vector
   */
  isHigh({ address, four_states }) {
    return this.bytes[address] === 1 && (!four_states || this.bytes[address + 8] === 1);
  }

  /**
   * @param {Vector} vector
   * @param {bigint} value It is cut to the width.
   */
  write({ address, width, four_states }, value) {
    this.#store(address, width, value);
    if (four_states) this.#store(address + sizeOf(width), width, -1n);
  }

  /**
   * @param {number} address
   * @param {number} width
   */
  #load(address, width) {
    let value = 0n;
    for (let at = (address + sizeOf(width)) / 8 - 1; at >= address / 8; at--) value = (value << 64n) | this.#words[at];
    return value;
  }

  /**
   * @param {number} address
   * @param {number} width
   * @param {bigint} value
   */
  #store(address, width, value) {
    value = BigInt.asUintN(width, value);
    for (let at = address / 8; at < (address + sizeOf(width)) / 8; at++, value >>= 64n) this.#words[at] = value;
  }
}
