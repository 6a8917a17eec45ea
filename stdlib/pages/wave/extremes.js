// The least and the greatest value over any range of changes, without a look at each.

import { toNumber } from "./radix.js";

/** @import { Radix } from "./radix.js" */
/** @import { Signal } from "./signal.js" */

const FAN = 16;

export class Extremes {
  /** @type {Map<number, [number, number]>} Of aligned blocks whose size is a power of `FAN`, by their middles. */
  #blocks = new Map();

  /**
   * @param {Signal} signal
   * @param {Radix} radix
   */
  constructor(signal, radix) {
    this.signal = signal;
    this.radix = radix;
    this.revision = signal.revision;
  }

  /**
   * Values that are not finite are left out. With none left, the least is above the greatest.
   * @param {number} from
   * @param {number} to
   * @param {number} [largest] The size of the largest block to use.
   * @returns {[number, number]}
   */
  over(from, to, largest = Infinity) {
    let least = Infinity;
    let greatest = -Infinity;
    // The last change may yet be replaced, so it is in no block.
    const settled = Math.min(to, this.signal.length - 1);
    for (let at = from, size = 1; at < to; at += size, size = 1) {
      while (size < largest && at % (size * FAN) === 0 && at + size * FAN <= settled) size *= FAN;
      if (size === 1) {
        const value = toNumber(this.signal, at, this.radix);
        if (!Number.isFinite(value)) continue;
        least = Math.min(least, value);
        greatest = Math.max(greatest, value);
      } else {
        let block = this.#blocks.get(at + size / 2);
        if (!block) this.#blocks.set(at + size / 2, (block = this.over(at, at + size, size / FAN)));
        least = Math.min(least, block[0]);
        greatest = Math.max(greatest, block[1]);
      }
    }
    return [least, greatest];
  }
}
