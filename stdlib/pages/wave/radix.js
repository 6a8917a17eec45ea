// Values as text and as numbers.

/** @import { Signal } from "./signal.js" */
/** @import { Variable } from "./trace.js" */

/** @typedef {"hex" | "unsigned" | "signed" | "binary" | "octal" | "ascii" | "float" | "enum"} Radix */

/** @type {Radix[]} */
export const RADIXES = ["hex", "unsigned", "signed", "binary", "octal", "ascii", "float", "enum"];

/**
 * The radixes that make sense for a variable.
 * @param {Variable} variable
 * @returns {Radix[]}
 */
export function radixesOf({ kind, width, names }) {
  if (kind !== "bits") return [];
  if (width === 1) return names ? ["hex", "enum"] : ["hex"];
  return RADIXES.filter((radix) => (radix === "float" ? width === 32 || width === 64 : radix !== "enum" || names));
}

/**
 * @param {Variable} variable
 * @returns {Radix}
 */
export function usualRadix({ names, signed, width }) {
  if (names) return "enum";
  return signed && width > 1 ? "signed" : "hex";
}

/**
 * As Verilog prints it: a digit is `x` or `z` if all its bits are, and `X` or `Z` if some are.
 * @param {Signal} signal
 * @param {number} index
 * @param {number} size The bits of a digit.
 */
function digits(signal, index, size) {
  let text = "";
  for (let low = (Math.ceil(signal.width / size) - 1) * size; low >= 0; low -= size) {
    const bits = Math.min(size, signal.width - low);
    let value = 0;
    let xs = 0;
    let zs = 0;
    for (let bit = bits - 1; bit >= 0; bit--) {
      const state = signal.bit(index, low + bit);
      value = 2 * value + (state & 1);
      if (state === 2) xs++;
      if (state === 3) zs++;
    }
    text += xs === bits ? "x" : zs === bits ? "z" : xs ? "X" : zs ? "Z" : value.toString(16);
  }
  return text;
}

/**
 * @param {Signal} signal
 * @param {number} index
 */
export function isFloating(signal, index) {
  return signal.hasUnknown(index) && digits(signal, index, signal.width) === "z";
}

/**
 * The value of a change, for a plot. It is NaN if a bit is unknown.
 * @param {Signal} signal
 * @param {number} index
 * @param {Radix} radix
 */
export function toNumber(signal, index, radix) {
  const { bytes, stride, width } = signal;
  if (signal.hasUnknown(index)) return NaN;
  if (signal.kind === "real" || (radix === "float" && width === 64)) return signal.real(index);
  if (radix === "float") return new DataView(bytes.buffer, bytes.byteOffset).getFloat32(index * 4, true);
  // The sign goes in first, so that a small negative number of many bits is not rounded away.
  const sign = radix === "signed" && signal.bit(index, width - 1) ? 2 ** (width - 8 * (stride - 1)) : 0;
  let value = bytes[(index + 1) * stride - 1] - sign;
  for (let byte = stride - 2; byte >= 0; byte--) value = value * 256 + bytes[index * stride + byte];
  return value;
}

/**
 * The fewest digits that name a float of 32 bits.
 * @param {number} value
 */
export function shortestSingle(value) {
  for (let precision = 1; precision < 10; precision++) {
    const short = Number(value.toPrecision(precision));
    if (Math.fround(short) === value) return short;
  }
  return value;
}

/**
 * @param {Variable} variable
 * @param {number} index Of a change, or -1 for the time before the first.
 * @param {Radix} radix
 * @returns {string}
 */
export function format(variable, index, radix) {
  const { signal, width, kind } = variable;
  if (index < 0 || kind === "event") return "";
  if (kind === "text") return signal.texts[index];
  if (kind === "real") return String(signal.real(index));
  if (radix === "enum") return variable.names?.[digits(signal, index, 1)] ?? digits(signal, index, 4);
  if (radix === "hex") return digits(signal, index, 4);
  if (radix === "octal") return digits(signal, index, 3);
  if (radix === "binary") return digits(signal, index, 1);
  if (signal.hasUnknown(index)) return digits(signal, index, width);
  if (radix === "float") {
    const value = toNumber(signal, index, radix);
    return Object.is(value, -0) ? "-0" : String(width === 32 ? shortestSingle(value) : value);
  }
  if (radix === "ascii") {
    const bytes = signal.bytes.subarray(index * signal.stride, (index + 1) * signal.stride);
    const text = Array.from(bytes, (byte) => String.fromCharCode(byte)).reverse().join("");
    return text.replace(/^\0+(?=.)/s, "").replace(/[^ -~]/g, "·");
  }
  const value = BigInt(`0x${digits(signal, index, 4)}`);
  return String(radix === "signed" ? BigInt.asIntN(width, value) : value);
}
