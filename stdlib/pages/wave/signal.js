// The changes of one signal, in typed arrays.

/** @typedef {"bits" | "real" | "text" | "event"} Kind */

/**
 * The first place in `from..to` of a sorted array that holds more than `value`, or else `to`.
 * @param {ArrayLike<number>} sorted
 * @param {number} value
 * @param {number} from
 * @param {number} to
 */
function firstAbove(sorted, value, from, to) {
  while (from < to) {
    const middle = (from + to) >>> 1;
    if (sorted[middle] > value) to = middle;
    else from = middle + 1;
  }
  return from;
}

export class Signal {
  /** The number of changes. The arrays may have room for more. */
  length = 0;
  times = new Float64Array(0);
  /** `stride` bytes for each change, the lowest first. A real is a double. */
  bytes = new Uint8Array(0);
  /** The same, with a 1 for each bit that is x (0 in `bytes`) or z (1). It is empty if there is none. */
  unknown = new Uint8Array(0);
  /** @type {number[]} The changes that have such a bit. */
  unknownChanges = [];
  /** @type {string[]} */
  texts = [];
  /** Goes up whenever a change other than the last is taken back. */
  revision = 0;

  /**
   * @param {Kind} kind
   * @param {number} [width] In bits.
   */
  constructor(kind, width = 0) {
    this.kind = kind;
    this.width = width;
    this.stride = kind === "real" ? 8 : Math.ceil(width / 8);
  }

  /**
   * Adds a change of bits, unless the value stays the same. Time must not go back, and the last value at a time wins.
   * @param {number} time
   * @param {Uint8Array} memory It has the lowest byte of a vector first.
   * @param {number} values Where the bits that are 1 or z are.
   * @param {number} [known] Where the bits that are 0 or 1 are, unless all are.
   */
  record(time, memory, values, known) {
    if (this.length > 0 && this.times[this.length - 1] === time) this.#cut(this.length - 1);
    if (this.length === this.times.length) this.#resize(0, Math.max(4, 2 * this.length));
    const { length: index, bytes, stride } = this;
    let isSame = index > 0;
    let isUnknown = false;
    for (let byte = 0, at = index * stride; byte < stride; byte++, at++) {
      const mask = 255 >> Math.max(0, 8 * byte + 8 - this.width);
      const unknown = known === undefined ? 0 : ~memory[known + byte] & mask;
      if (unknown && this.unknown.length === 0) this.unknown = new Uint8Array(bytes.length);
      if (this.unknown.length > 0) this.unknown[at] = unknown;
      bytes[at] = memory[values + byte] & mask;
      isUnknown ||= unknown > 0;
      isSame &&= bytes[at] === bytes[at - stride] && (this.unknown.length === 0 || unknown === this.unknown[at - stride]);
    }
    if (isSame) return;
    if (isUnknown) this.unknownChanges.push(index);
    this.times[this.length++] = time;
  }

  /** @param {number} length */
  #cut(length) {
    this.length = length;
    this.unknownChanges.length = firstAbove(this.unknownChanges, length - 1, 0, this.unknownChanges.length);
  }

  /**
   * Some of its bits, as a signal of their own.
   * @param {number} low
   * @param {number} width
   */
  select(low, width) {
    const part = new Signal("bits", width);
    const { stride } = part;
    const planes = new Uint8Array(2 * stride);
    /** @type {(plane: Uint8Array, at: number) => number} */
    const byteFrom = (plane, at) => ((plane[at] ?? 0) | ((plane[at + 1] ?? 0) << 8)) >> (low & 7);
    for (let index = 0; index < this.length; index++) {
      const first = index * this.stride + (low >> 3);
      for (let byte = 0; byte < stride; byte++) {
        planes[byte] = byteFrom(this.bytes, first + byte);
        planes[stride + byte] = ~byteFrom(this.unknown, first + byte);
      }
      part.record(this.times[index], planes, 0, stride);
    }
    return part;
  }

  /**
   * Keeps the changes from one on, in arrays with room for so many.
   * @param {number} first
   * @param {number} room
   */
  #resize(first, room) {
    const { length, stride } = this;
    /** @param {Uint8Array} plane */
    const moved = (plane) => {
      const copy = new Uint8Array(room * stride);
      copy.set(plane.subarray(first * stride, length * stride));
      return copy;
    };
    const times = new Float64Array(room);
    times.set(this.times.subarray(first, length));
    this.unknownChanges = this.unknownChanges.map((change) => change - first).filter((change) => change >= 0);
    const unknown = this.unknownChanges.length > 0 ? moved(this.unknown) : new Uint8Array(0);
    Object.assign(this, { times, bytes: moved(this.bytes), unknown, length: length - first });
  }

  /**
   * Forgets the changes after a time.
   * @param {number} time
   */
  truncate(time) {
    this.#cut(this.indexAt(time) + 1);
    this.revision++;
  }

  /**
   * Forgets the changes of bits that are over by a time, and gives their room back.
   * @param {number} time
   */
  forgetBefore(time) {
    const first = Math.max(0, this.indexAt(time));
    this.#resize(first, this.length - first);
    this.revision++;
  }

  /**
   * The change that is in force at a time, or -1 before the first.
   * @param {number} time
   * @param {number} [from] A change that is known not to be later.
   */
  indexAt(time, from = 0) {
    return firstAbove(this.times, time, from, this.length) - 1;
  }

  /**
   * Whether any of the changes `from..to` has an x or a z.
   * @param {number} from
   * @param {number} [to]
   */
  hasUnknown(from, to = from + 1) {
    const changes = this.unknownChanges;
    return changes[firstAbove(changes, from - 1, 0, changes.length)] < to;
  }

  /**
   * A bit of a change: 0, 1, 2 for x, or 3 for z.
   * @param {number} index
   * @param {number} bit
   */
  bit(index, bit) {
    const at = index * this.stride + (bit >> 3);
    const unknown = at < this.unknown.length ? (this.unknown[at] >> (bit & 7)) & 1 : 0;
    return ((this.bytes[at] >> (bit & 7)) & 1) + 2 * unknown;
  }

  /** @param {number} index */
  real(index) {
    return new DataView(this.bytes.buffer, this.bytes.byteOffset).getFloat64(index * 8, true);
  }
}
