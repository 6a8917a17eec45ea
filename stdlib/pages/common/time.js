// Times as text. A time is a whole number of ticks, and its text is exact.

/** @typedef {{factor: number, exponent: number} | null} Timescale A tick is factor × 10^exponent s, or has no unit. */

const UNITS = ["s", "ms", "µs", "ns", "ps", "fs", "as", "zs"];

/**
 * @param {number} time
 * @param {Timescale} timescale
 * @param {number} [like] The time that chooses the unit.
 */
export function formatTime(time, timescale, like = time) {
  if (!timescale) return time.toLocaleString("en");
  /** @param {number} ticks */
  const digitsOf = (ticks) => String(BigInt(Math.round(Math.abs(ticks))) * BigInt(timescale.factor));
  const magnitude = digitsOf(like || 1).length - 1 + timescale.exponent;
  const unit = Math.max(0, Math.min(-Math.floor(magnitude / 3), UNITS.length - 1));
  const decimals = -3 * unit - timescale.exponent;
  const digits = (digitsOf(time) + "0".repeat(Math.max(0, -decimals))).padStart(decimals + 1, "0");
  const point = digits.length - Math.max(0, decimals);
  const fraction = digits.slice(point).replace(/0+$/, "");
  const whole = BigInt(digits.slice(0, point)).toLocaleString("en");
  return `${time < 0 ? "-" : ""}${whole}${fraction && "."}${fraction} ${UNITS[unit]}`;
}

/**
 * Reads `1.5 us`, or a bare number of ticks.
 * @param {string} text
 * @param {Timescale} timescale
 */
export function parseTime(text, timescale) {
  const [, number, name] = /^(\d+\.?\d*|\.\d+)(\D*)$/.exec(text.replace(/[\s,_]/g, "")) ?? [];
  if (!number) return undefined;
  if (!name) return Math.round(Number(number));
  const unit = UNITS.indexOf(name.toLowerCase().replace(/[uμ]/, "µ"));
  if (unit < 0 || !timescale) return undefined;
  return Math.round(Number(`${number}e${-3 * unit - timescale.exponent}`) / timescale.factor);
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
