// Writes the changes in the design's state to the waveform, and forgets the oldest so that a run can go on for ever.

import { sizeOf } from "./machine.js";

/** @import { Signal } from "../wave/signal.js" */
/** @import { Design } from "./design.js" */
/** @import { Machine, Vector } from "./machine.js" */

/** How many bytes of changes are kept. Their arrays may have as much room again. */
const BUDGET = 48 << 20;

/** @param {Signal} signal */
const costOf = (signal) => Float64Array.BYTES_PER_ELEMENT + signal.stride * (signal.unknown.length > 0 ? 2 : 1);

export class Recorder {
  #trace;
  #machine;
  /** @type {(Vector & {signal: Signal})[]} */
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
    this.#tracks = [...signals.values()];
    const halves = this.#tracks.flatMap(({ address, width, four_states }, track) =>
      (four_states ? [address, address + sizeOf(width)] : [address]).flatMap((plane) =>
        Array.from({ length: Math.ceil(width / 32) }, (_, half) => [plane / 4 + half, track]),
      ),
    );
    this.#places = Uint32Array.from(halves, ([place]) => place);
    this.#owners = Uint32Array.from(halves, ([, track]) => track);
    this.#last = this.#places.map((place) => machine.halves[place]);
    for (const [track, { signal }] of this.#tracks.entries()) {
      signal.truncate(-1);
      signal.forgetBefore(0);
      this.#record(track, 0);
    }
  }

  /** @param {number} time */
  sample(time) {
    const { halves } = this.#machine;
    const places = this.#places;
    const owners = this.#owners;
    const last = this.#last;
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
    const { address, width, four_states, signal } = this.#tracks[track];
    signal.record(time, this.#machine.bytes, address, four_states ? address + sizeOf(width) : undefined);
    this.#spent += costOf(signal);
  }

  /**
   * Drops the older half of the time.
   * @param {number} now
   */
  #forget(now) {
    const start = (this.#trace.start = Math.ceil((this.#trace.start + now) / 2));
    this.#tracks.forEach(({ signal }) => signal.forgetBefore(start));
    this.#spent = this.#tracks.reduce((sum, { signal }) => sum + signal.length * costOf(signal), 0);
    // The present values of a huge design may take the whole budget.
    this.#limit = start >= now ? Math.max(BUDGET, 2 * this.#spent) : this.#limit;
  }
}
