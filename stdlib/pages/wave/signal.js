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
   * Adds a change, unless the value stays the same. Time must not go back, and the last value at a time wins.
   * @param {number} time
   * @param {number | bigint | string | Uint8Array} value Bytes are copied, and have the lowest first.
   */
  record(time, value) {
    if (this.length > 0 && this.times[this.length - 1] === time) this.length--;
    if (this.length === this.times.length) this.#grow();
    const { length: index, bytes, stride } = this;
    const at = index * stride;
    if (typeof value === "string") {
      this.texts[index] = value;
    } else if (value instanceof Uint8Array) {
      for (let byte = 0; byte < stride; byte++) bytes[at + byte] = value[byte];
    } else if (this.kind === "real") {
      new DataView(bytes.buffer).setFloat64(at, Number(value), true);
    } else if (typeof value === "number") {
      for (let byte = 0; byte < stride; byte++, value = Math.floor(value / 256)) bytes[at + byte] = value;
    } else {
      for (let byte = 0; byte < stride; byte++, value >>= 8n) bytes[at + byte] = Number(value & 255n);
    }
    if (this.kind === "bits" && this.width % 8) bytes[at + stride - 1] &= (1 << (this.width % 8)) - 1;

    let isSame = index > 0 && this.kind !== "event" && this.texts[index] === this.texts[index - 1];
    for (let byte = at; isSame && byte < at + stride; byte++) isSame = bytes[byte] === bytes[byte - stride];
    if (!isSame) this.times[this.length++] = time;
  }

  #grow() {
    const room = Math.max(4, 2 * this.length);
    const [times, bytes] = [new Float64Array(room), new Uint8Array(room * this.stride)];
    times.set(this.times);
    bytes.set(this.bytes);
    Object.assign(this, { times, bytes });
  }

  /**
   * Forgets the changes after a time.
   * @param {number} time
   */
  truncate(time) {
    this.length = this.indexAt(time) + 1;
    this.revision++;
  }

  /**
   * Forgets the changes that are over by a time, and gives their room back. It must have no x, z or text.
   * @param {number} time
   */
  forgetBefore(time) {
    const first = Math.max(0, this.indexAt(time));
    this.times = this.times.slice(first, this.length);
    this.bytes = this.bytes.slice(first * this.stride, this.length * this.stride);
    this.length -= first;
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
