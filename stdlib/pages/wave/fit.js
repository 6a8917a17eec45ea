// Makes a value fit its room without misleading: a number keeps its magnitude, and bits keep both their ends.

import { abridge } from "../common/canvas.js";

/** @import { Radix } from "./radix.js" */
/** @import { Variable } from "./trace.js" */

/** Zeros in front are dropped from a longer value, since nobody counts them. */
const LONGEST_PADDED = 16;

/**
 * @param {string} text What `format` gave.
 * @param {Variable} variable
 * @param {Radix} radix
 * @param {number} room In characters.
 */
export function fit(text, { kind }, radix, room) {
  const isDigits = kind === "bits" && ["hex", "octal", "binary"].includes(radix);
  const isNumber = kind === "real" || (kind === "bits" && ["unsigned", "signed", "float"].includes(radix));
  if (isDigits && text.length > Math.min(room, LONGEST_PADDED)) text = text.replace(/^0+(?=\d|[a-f])/, "");
  if (text.length <= room) return text;
  if (room < 2) return "";
  if (isDigits) return bothEnds(text, Math.floor(room));
  return isNumber ? rounded(text, room) : abridge(text, room);
}

/**
 * @param {string} digits
 * @param {number} room
 */
function bothEnds(digits, room) {
  const last = Math.floor(room / 2);
  return `${digits.slice(0, room - 1 - last)}…${digits.slice(-last)}`;
}

/**
 * @param {string} text
 * @param {number} room
 */
function rounded(text, room) {
  // A whole number may be too large for a double, so its power of ten is counted.
  const dropped = /^-?\d+$/.test(text) ? Math.max(0, text.length - 17) : 0;
  const value = Number(text.slice(0, text.length - dropped));
  if (!Number.isFinite(value)) return "…";
  for (let digits = Math.min(15, Math.floor(room)); digits > 0; digits--) {
    const near = Number(value.toPrecision(digits));
    const [mantissa, power] = near.toExponential().split("e");
    const scientific = `${mantissa}e${Number(power) + dropped}`;
    const isPlain = dropped === 0 && Math.abs(near) < 10 ** digits && String(near).length < room;
    const short = isPlain ? String(near) : scientific;
    if (short.length < room) return `≈${short}`;
  }
  return "…";
}
