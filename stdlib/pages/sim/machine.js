// One instance of the design's WebAssembly module. `sim/crates/wasm` writes the module, and its `Interface`.

/** @import { Message } from "./format.js" */

/**
 * A value in the module's memory: it has whole words of 8 bytes, the lowest first.
 * @typedef {{address: number, width: number}} Vector
 *
 * @typedef {object} Declared A vector, or an array of them.
 * @property {string} name
 * @property {"input" | "output" | "wire" | "reg"} kind
 * @property {number} address
 * @property {number} width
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
 * How many bytes a vector takes.
 * @param {number} width
 */
export function sizeOf(width) {
  return 8 * Math.ceil(width / 64);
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
export function elementOf({ address, width, dimensions }, position) {
  /** @type {string[]} */
  const indices = [];
  dimensions.reduceRight((rest, [first, length]) => {
    indices.unshift(`[${first + (rest % length)}]`);
    return Math.floor(rest / length);
  }, position);
  return { address: address + position * sizeOf(width), width, indices };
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

  /** @param {Vector} vector */
  read({ address, width }) {
    let value = 0n;
    for (let at = (address + sizeOf(width)) / 8 - 1; at >= address / 8; at--) value = (value << 64n) | this.#words[at];
    return value;
  }

  /**
   * @param {Vector} vector
   * @param {bigint} value It is cut to the width.
   */
  write({ address, width }, value) {
    value = BigInt.asUintN(width, value);
    for (let at = address / 8; at < (address + sizeOf(width)) / 8; at++, value >>= 64n) this.#words[at] = value;
  }
}
