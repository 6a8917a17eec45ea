// Times as text. A time is a whole number of ticks, and its text is exact.

/** @typedef {{factor: number, exponent: number} | null} Timescale A tick is factor × 10^exponent s, or has no unit. */

const UNITS = ["s", "ms", "µs", "ns", "ps", "fs", "as", "zs"];

/** A comma only ever stands before three digits, so `1,5` is not taken for 15. */
const TIME = /^((?:[1-9]\d{0,2}(?:,\d{3})+|\d[\d_]*)(?:\.\d*)?|\.\d+)(?:e([+-]?\d{1,2}))?\s*(\p{L}*)$/u;

/** @type {(ticks: number, timescale: NonNullable<Timescale>) => string} */
const digitsOf = (ticks, { factor }) => String(BigInt(Math.round(Math.abs(ticks))) * BigInt(factor));

/**
 * The place in `UNITS` of the one that suits a time.
 * @param {number} time
 * @param {NonNullable<Timescale>} timescale
 */
function unitOf(time, timescale) {
  const magnitude = digitsOf(time || 1, timescale).length - 1 + timescale.exponent;
  return Math.max(0, Math.min(-Math.floor(magnitude / 3), UNITS.length - 1));
}

/**
 * @param {number} time
 * @param {Timescale} timescale
 * @param {number} [like] The time that chooses the unit.
 */
export function formatTime(time, timescale, like = time) {
  if (!timescale) return time.toLocaleString("en");
  const unit = unitOf(like, timescale);
  const decimals = -3 * unit - timescale.exponent;
  const digits = (digitsOf(time, timescale) + "0".repeat(Math.max(0, -decimals))).padStart(decimals + 1, "0");
  const point = digits.length - Math.max(0, decimals);
  const fraction = digits.slice(point).replace(/0+$/, "");
  const whole = BigInt(digits.slice(0, point)).toLocaleString("en");
  return `${time < 0 ? "-" : ""}${whole}${fraction && "."}${fraction} ${UNITS[unit]}`;
}

/**
 * Reads a time such as `1.5 us`, as ticks.
 * @param {string} text
 * @param {Timescale} timescale
 * @param {number} [like] The time whose unit a bare number has.
 */
export function parseTime(text, timescale, like = 1) {
  const [, digits, power = "0", name] = TIME.exec(text.trim()) ?? [];
  if (!digits) return undefined;
  /** @param {number} shift */
  const scaled = (shift) => Number(`${digits.replace(/[,_]/g, "")}e${Number(power) + shift}`);
  if (!timescale) return name ? undefined : Math.round(scaled(0));
  const unit = name ? UNITS.indexOf(name.toLowerCase().replace(/[uμ]/, "µ")) : unitOf(like, timescale);
  return unit < 0 ? undefined : Math.round(scaled(-3 * unit - timescale.exponent) / timescale.factor);
}

/**
 * The frequency whose period is so many ticks.
 * @param {number} period
 * @param {NonNullable<Timescale>} timescale
 */
export function formatFrequency(period, { factor, exponent }) {
  const hertz = Number(`1e${-exponent}`) / (Math.abs(period) * factor);
  const prefix = Math.max(0, Math.min(Math.floor(Math.log10(hertz) / 3), 5));
  return `${Number((hertz / 1000 ** prefix).toPrecision(4))} ${["", "k", "M", "G", "T", "P"][prefix]}Hz`;
}
