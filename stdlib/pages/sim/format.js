// Prints the design's messages as `$display` does, or as Yosys's `$print` does.

import { grouped } from "./numbers.js";

/** @import { Machine, Vector } from "./machine.js" */

/**
 * @typedef {object} Spec A conversion such as `%-8d`.
 * @property {string} conversion
 * @property {boolean} left
 * @property {boolean} plus
 * @property {boolean} zero
 * @property {number | null} width
 * @property {number | null} precision
 * @property {boolean} signed
 *
 * @typedef {object} Notation
 * @property {string} base
 * @property {string | null} plus
 * @property {boolean} shows_base
 * @property {boolean} is_grouped
 * @property {boolean} signed
 *
 * @typedef {object} Field A field of Yosys.
 * @property {"Left" | "Right" | "Numeric"} justify
 * @property {string} fill
 * @property {number} width
 * @property {"Text" | "Character" | {Integer: Notation}} kind
 *
 * @typedef {object} Message
 * @property {"write" | "info" | "warning" | "error" | "fatal" | "finish" | "stop"} task
 * @property {string} place
 * @property {(string | {vector: Vector} & ({spec: Spec} | {field: Field}))[]} pieces
 * @property {number} unit
 */

/** @type {Record<string, number>} */
const DIGIT_BITS = { b: 1, o: 3, h: 4, H: 4, x: 4 };

/**
 * @param {Message} message
 * @param {Machine} machine
 * @param {number} precision That of the design's time.
 */
export function render({ pieces, unit }, machine, precision) {
  /** @param {Message["pieces"][number]} piece */
  const text = (piece) => {
    if (typeof piece === "string") return piece;
    const { vector } = piece;
    const value = machine.read(vector);
    if ("field" in piece) return printField(piece.field, value, vector.width);
    return convert(piece.spec, value, vector.width, unit - precision, machine.unknownDigits(vector));
  };
  return pieces.map(text).join("");
}

/**
 * @param {Spec} spec
 * @param {bigint} value
 * @param {number} bits
 * @param {number} timeScale The power of ten that turns a time into ticks.
 * @param {string} [unknown] Its bits, if any is X or Z.
 */
function convert(spec, value, bits, timeScale, unknown) {
  const number = spec.signed ? BigInt.asIntN(bits, value) : value;
  const filler = spec.zero && !spec.left ? "0" : " ";
  /** @type {(text: string, natural?: number, fill?: string) => string} */
  const pad = (text, natural = 0, fill = filler) => {
    const width = spec.width ?? (spec.zero ? 0 : natural);
    return spec.left ? text.padEnd(width, fill) : text.padStart(width, fill);
  };
  switch (spec.conversion) {
    case "d": {
      const sign = number < 0n ? "-" : spec.plus ? "+" : "";
      const digits = String(number < 0n ? -number : number);
      const natural = Math.ceil((bits - Number(spec.signed)) * Math.log10(2)) + Number(spec.signed);
      if (unknown) return pad(grouped(unknown, bits), natural, " ");
      return pad(sign + digits.padStart(filler === "0" ? (spec.width ?? 0) - sign.length : 0, "0"), natural, " ");
    }
    case "c":
      return pad(String.fromCharCode(Number(value & 255n)));
    case "s":
      return pad(decode(bytesOf(value).map((byte) => byte || 32)), Math.ceil(bits / 8), " ");
    case "t": {
      const decimals = spec.precision ? `.${"0".repeat(spec.precision)}` : "";
      return pad(`${number * 10n ** BigInt(Math.max(0, timeScale))}${decimals}`, 20);
    }
    default: {
      const size = DIGIT_BITS[spec.conversion];
      const isTrimmed = spec.zero && (spec.width === null || spec.left);
      if (unknown) return pad(grouped(unknown, size).replace(isTrimmed ? /^0+/ : /^$/, ""));
      return pad(value.toString(2 ** size).padStart(isTrimmed ? 0 : Math.ceil(bits / size), "0"));
    }
  }
}

/**
 * From the most significant that is not zero.
 * @param {bigint} value
 */
function bytesOf(value) {
  const bytes = [];
  for (let rest = value; rest > 0n; rest >>= 8n) bytes.push(Number(rest & 255n));
  return bytes.reverse();
}

/** @param {number[]} bytes */
function decode(bytes) {
  return new TextDecoder().decode(new Uint8Array(bytes));
}

/**
 * @param {Field} field
 * @param {bigint} value
 * @param {number} bits
 */
function printField(field, value, bits) {
  const { justify, kind } = field;
  if (kind === "Character") return value > 0x10ffffn ? "\ufffd" : String.fromCodePoint(Number(value));
  const [prefix, body] =
    kind === "Text" ? ["", decode(bytesOf(value).filter(Boolean))] : integer(field, kind.Integer, value, bits);
  const fill = field.fill.repeat(Math.max(0, field.width - new TextEncoder().encode(prefix + body).length));
  return { Left: prefix + body + fill, Right: fill + prefix + body, Numeric: prefix + fill + body }[justify];
}

/**
 * The sign with the base, and the digits.
 * @param {Field} field
 * @param {Notation} notation
 * @param {bigint} value
 * @param {number} bits
 */
function integer(field, notation, value, bits) {
  const { base } = notation;
  const number = notation.signed ? BigInt.asIntN(bits, value) : value;
  const sign = number < 0n ? "-" : (notation.plus ?? "");
  const prefix = notation.shows_base ? `${sign}0${{ h: "x", H: "X" }[base] ?? base}` : sign;
  let digits = (number < 0n ? -number : number).toString(base === "d" ? 10 : 2 ** DIGIT_BITS[base]);
  if (base === "H") digits = digits.toUpperCase();
  if (!notation.is_grouped) return [prefix, digits];
  const size = base === "d" ? 3 : 4;
  if (field.justify === "Numeric" && field.fill === "0") {
    // Zeros that fill the field are grouped as digits are, and no `_` comes first.
    const room = field.width - prefix.length;
    digits = digits.padStart(room - Math.floor((room - 1) / (size + 1)), "0");
  }
  const parted = [...digits].map((digit, at) => (at > 0 && (digits.length - at) % size === 0 ? `_${digit}` : digit));
  return [prefix, parted.join("")];
}
