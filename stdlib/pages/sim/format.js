// Prints the design's messages as `$display` does.

/** @import { Machine } from "./machine.js" */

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
 * @typedef {object} Message
 * @property {"write" | "info" | "warning" | "error" | "fatal" | "finish" | "stop"} task
 * @property {string} place
 * @property {(string | {address: number, bits: number, spec: Spec})[]} pieces
 * @property {number} unit
 */

/** @type {Record<string, number>} */
const DIGIT_BITS = { b: 1, o: 3, h: 4, x: 4 };

/**
 * @param {Message} message
 * @param {Machine} machine
 * @param {number} precision That of the design's time.
 */
export function render({ pieces, unit }, machine, precision) {
  /** @param {Message["pieces"][number]} piece */
  const text = (piece) => {
    if (typeof piece === "string") return piece;
    const { address, bits, spec } = piece;
    return convert(spec, machine.read({ address, width: bits }), bits, unit - precision);
  };
  return pieces.map(text).join("");
}

/**
 * @param {Spec} spec
 * @param {bigint} value
 * @param {number} bits
 * @param {number} timeScale The power of ten that turns a time into ticks.
 */
function convert(spec, value, bits, timeScale) {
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
      return pad(sign + digits.padStart(filler === "0" ? (spec.width ?? 0) - sign.length : 0, "0"), natural, " ");
    }
    case "c":
      return pad(String.fromCharCode(Number(value & 255n)));
    case "s": {
      const bytes = [];
      for (let rest = value; rest > 0n; rest >>= 8n) bytes.push(Number(rest & 255n) || 32);
      return pad(new TextDecoder().decode(new Uint8Array(bytes.reverse())), Math.ceil(bits / 8), " ");
    }
    case "t": {
      const decimals = spec.precision ? `.${"0".repeat(spec.precision)}` : "";
      return pad(`${number * 10n ** BigInt(Math.max(0, timeScale))}${decimals}`, 20);
    }
    default: {
      const size = DIGIT_BITS[spec.conversion];
      const isTrimmed = spec.zero && (spec.width === null || spec.left);
      return pad(value.toString(2 ** size).padStart(isTrimmed ? 0 : Math.ceil(bits / size), "0"));
    }
  }
}
