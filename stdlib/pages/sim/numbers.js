// Numbers as people type and read them.

import { shortestSingle } from "../wave/radix.js";

/**
 * How a data file gives a memory's numbers, as `stdlib/src/data/format.rs` has it.
 * @typedef {{kind: "Integer" | "Float" | {Fixed: {fraction: number}}, signed: boolean, width: number}} Format
 */

/** @type {Record<string, string>} */
const PREFIXES = { b: "0b", o: "0o", d: "", h: "0x", x: "0x" };
/** As in Verilog, spaces may stand around a base, but never between digits. */
const NUMBER = /^(?<sign>[+-]?)\s*(?:0(?<prefix>[box])|(?<size>\d*)\s*'(?<signed>s?)(?<base>[bodh])\s*)?(?<digits>\w+)$/;

/**
 * Reads `42`, `-3`, `0x2a`, `0b101010` or `8'h2a`. A negative number becomes its two's complement.
 * @param {string} text
 * @param {{width: number, signed: boolean}} type
 * @returns {bigint | string} A string says what is wrong.
 */
export function parseNumber(text, { width, signed }) {
  const parts = NUMBER.exec(text.trim().toLowerCase())?.groups;
  const base = parts?.prefix ?? parts?.base ?? "d";
  let value;
  try {
    value = BigInt(PREFIXES[base] + (parts?.digits.replaceAll("_", "") || "?"));
  } catch {
    return "Write a number, such as 42, -3, 0x2a or 0b101010.";
  }
  if (parts?.size) {
    const size = Number(parts.size);
    const needed = value.toString(2).length;
    if (needed > size) return `That does not fit in the ${size} bits that it states.`;
    if (parts.signed && needed === size) value = BigInt.asIntN(size, value);
  }
  if (parts?.sign === "-") value = -value;
  // Other bases give the bits themselves, the sign among them.
  if (signed && base === "d" && value !== BigInt.asIntN(width, value)) {
    const half = 1n << BigInt(width - 1);
    return `That does not fit in ${width} signed bits${width > 32 ? "" : `, which hold ${-half} to ${half - 1n}`}.`;
  }
  const fits = value === (value < 0n ? BigInt.asIntN(width, value) : BigInt.asUintN(width, value));
  return fits ? BigInt.asUintN(width, value) : `That does not fit in ${width} bits.`;
}

/**
 * A word as its data file would give it.
 * @param {bigint} word
 * @param {number} width That of the memory.
 * @param {Format} format
 */
export function inFormat(word, width, format) {
  if (format.kind === "Float") {
    const bytes = new DataView(new ArrayBuffer(8));
    bytes.setBigUint64(0, word, true);
    return String(format.width === 32 ? shortestSingle(bytes.getFloat32(0, true)) : bytes.getFloat64(0, true));
  }
  const value = format.signed ? BigInt.asIntN(width, word) : word;
  if (format.kind === "Integer") return String(value);
  // A fraction of n bits has n decimal places, since 1/2 is 5/10.
  const places = format.kind.Fixed.fraction;
  const digits = String((value < 0n ? -value : value) * 5n ** BigInt(places)).padStart(places + 1, "0");
  const point = digits.length - places;
  return `${value < 0n ? "-" : ""}${digits.slice(0, point)}.${digits.slice(point)}`.replace(/\.?0*$/, "");
}

/**
 * @param {bigint} value
 * @param {number} width
 */
export function hex(value, width) {
  return value.toString(16).padStart(Math.ceil(width / 4), "0");
}

/**
 * In decimal, unless it is too wide to be read that way.
 * @param {bigint} value
 * @param {{width: number, signed: boolean}} type
 */
export function readable(value, { width, signed }) {
  return width > 64 ? `0x${value.toString(16)}` : String(signed ? BigInt.asIntN(width, value) : value);
}

/**
 * Bits of which some are X or Z, as Verilog prints them: a digit is `x` or `z` if all its bits are, and `X` or `Z` if
 * some are.
 * @param {string} binary
 * @param {number} size The bits of a digit.
 */
export function grouped(binary, size) {
  let text = "";
  for (let end = binary.length; end > 0; end -= size) {
    const bits = binary.slice(Math.max(0, end - size), end);
    const state = ["x", "z"].find((state) => bits.includes(state));
    if (state === undefined) text = parseInt(bits, 2).toString(16) + text;
    else text = (bits === state.repeat(bits.length) ? state : state.toUpperCase()) + text;
  }
  return text;
}
