// Numbers as people type and read them.

/** @type {Record<string, string>} */
const PREFIXES = { b: "0b", o: "0o", d: "", h: "0x", x: "0x" };

/**
 * Reads `42`, `-3`, `0x2a`, `0b101010` or `8'h2a`. A negative number becomes its two's complement.
 * @param {string} text
 * @param {number} width
 * @returns {bigint | string} A string says what is wrong.
 */
export function parseNumber(text, width) {
  const form = /^([+-]?)(?:0([box])|\d*'s?([bodh]))?([\da-f]+)$/.exec(text.toLowerCase().replace(/[\s_]/g, ""));
  let value;
  try {
    value = BigInt(form ? PREFIXES[form[2] ?? form[3] ?? "d"] + form[4] : "?");
  } catch {
    return "Write a number, such as 42, -3, 0x2a or 0b101010.";
  }
  if (form?.[1] === "-") value = -value;
  const fits = value === (value < 0n ? BigInt.asIntN(width, value) : BigInt.asUintN(width, value));
  return fits ? BigInt.asUintN(width, value) : `That does not fit in ${width} bits.`;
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
