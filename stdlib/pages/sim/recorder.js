// Writes the changes in the design's state to the waveform, and forgets the oldest so that a run can go on for ever.

/** @import { Signal } from "../wave/signal.js" */
/** @import { Design } from "./design.js" */
/** @import { Machine } from "./machine.js" */

/** How many bytes of changes are kept. Their arrays may have as much room again. */
const BUDGET = 48 << 20;

/** @param {Signal} signal */
const costOf = (signal) => Float64Array.BYTES_PER_ELEMENT + signal.stride;

export class Recorder {
  #trace;
  #machine;
  /** @type {[number, Signal][]} With their addresses. */
  #tracks;
  /** For each 32 bits that it watches: their place in memory, their track, and their last value. */
  #places;
  #owners;
  #last;
  #spent = 0;
  #limit = BUDGET;

  /**
   * Starts the waveform afresh.
   * @param {Design} design
   * @param {Machine} machine
   */
  constructor({ trace, signals }, machine) {
    this.#trace = Object.assign(trace, { start: 0, end: 0 });
    this.#machine = machine;
    this.#tracks = [...signals];
    const halves = this.#tracks.flatMap(([address, { width }], track) =>
      Array.from({ length: Math.ceil(width / 32) }, (_, half) => [address / 4 + half, track]),
    );
    this.#places = Uint32Array.from(halves, ([place]) => place);
    this.#owners = Uint32Array.from(halves, ([, track]) => track);
    this.#last = this.#places.map((place) => machine.halves[place]);
    for (const [track, [, signal]] of this.#tracks.entries()) {
      signal.truncate(-1);
      signal.forgetBefore(0);
      this.#record(track, 0);
    }
  }

  /** @param {number} time */
  sample(time) {
    const [halves, places, owners, last] = [this.#machine.halves, this.#places, this.#owners, this.#last];
    for (let at = 0, recorded = -1; at < places.length; at++) {
      const value = halves[places[at]];
      if (value === last[at]) continue;
      last[at] = value;
      if (owners[at] !== recorded) this.#record((recorded = owners[at]), time);
    }
    if (this.#spent > this.#limit) this.#forget(time);
  }

  /**
   * @param {number} track
   * @param {number} time
   */
  #record(track, time) {
    const [address, signal] = this.#tracks[track];
    const { halves, bytes } = this.#machine;
    signal.record(time, signal.width > 32 ? bytes.subarray(address, address + signal.stride) : halves[address / 4]);
    this.#spent += costOf(signal);
  }

  /**
   * Drops the older half of the time.
   * @param {number} now
   */
  #forget(now) {
    const start = (this.#trace.start = Math.ceil((this.#trace.start + now) / 2));
    this.#tracks.forEach(([, signal]) => signal.forgetBefore(start));
    this.#spent = this.#tracks.reduce((sum, [, signal]) => sum + signal.length * costOf(signal), 0);
    // The present values of a huge design may take the whole budget.
    this.#limit = start >= now ? Math.max(BUDGET, 2 * this.#spent) : this.#limit;
  }
}
