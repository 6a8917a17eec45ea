// The test bench that the page is: it keeps the time, drives the clocks and the inputs, and hears the messages.

import { render } from "./format.js";
import { Machine } from "./machine.js";
import { Recorder } from "./recorder.js";

/** @import { Design, Inout, Port } from "./design.js" */
/** @import { Message } from "./format.js" */
/** @import { Log } from "./log.js" */

/** The clocks rise in the middle of a period, and fall at its end. */
export const PERIOD = 10;

/** So many failed checks are marked in the waveform. */
const MARKED = 100;

const ENDLESS = "The logic never settles.";
const FAILING = "A check failed in a function that combinational logic calls.";

export class Bench {
  time = 0;
  cycles = 0;
  /** One for each edge, and for each change of an input. */
  steps = 0;
  /** Why a run should pause. Whoever runs it clears this. */
  notice = "";
  /** Whether nothing can follow. The notice says why. */
  hasEnded = false;
  /** @type {Set<Port>} The inputs that have changed at the present time. */
  #changed = new Set();
  /** @type {Set<object | string>} The checks in combinational logic that were failing after the last step. */
  #failing = new Set();
  #design;
  #log;
  #recorder;

  /**
   * @param {WebAssembly.Module} module
   * @param {Design} design
   * @param {Log} log
   */
  static async start(module, design, log) {
    const machine = await Machine.start(module, (number) => bench.#hear(design.described.messages[number], true));
    /** @type {Bench} */
    const bench = new Bench(machine, design, log);
    bench.#step();
    return bench;
  }

  /**
   * @param {Machine} machine
   * @param {Design} design
   * @param {Log} log
   */
  constructor(machine, design, log) {
    this.machine = machine;
    this.#design = design;
    this.#log = log;
    this.#recorder = new Recorder(design, machine);
    Object.assign(design.trace, { failures: [], failureCount: 0 });
    log.clear();
    log.write(design.described.printed);
  }

  /**
   * @param {Port} input
   * @param {bigint} value
   */
  set(input, value) {
    if (this.hasEnded || this.machine.read(input) === value) return;
    this.machine.write(input, value);
    this.#stepAfter(input);
  }

  /**
   * @param {Inout} inout
   * @param {bigint | undefined} value With none, the port is left to the design.
   */
  drive(inout, value) {
    if (this.hasEnded || this.driven(inout) === value) return;
    this.machine.write(inout.value, value ?? 0n);
    this.machine.write(inout.enable, value === undefined ? 0n : 1n);
    this.#stepAfter(inout);
  }

  /**
   * What the page drives onto a port, if anything.
   * @param {Inout} inout
   */
  driven({ value, enable }) {
    return this.machine.isHigh(enable) ? this.machine.read(value) : undefined;
  }

  /** @param {Port} input One that has just been changed. */
  #stepAfter(input) {
    // A waveform has one value at a time, and would not show the pulse.
    if (this.#changed.has(input)) this.#wait(PERIOD);
    this.#changed.add(input);
    this.#step();
  }

  /**
   * @param {Port[]} clocks
   * @param {Port} [flag] An output whose rise, at either edge, is a reason to pause.
   */
  cycle(clocks, flag) {
    const { machine } = this;
    this.cycles++;
    for (let level = 1; level >= 0 && !this.hasEnded; level--) {
      this.#wait(PERIOD / 2);
      const wasLow = flag && !machine.isHigh(flag);
      for (const { address } of clocks) machine.bytes[address] = level;
      this.#step();
      if (wasLow && machine.isHigh(flag)) this.notice ||= `${flag.name} has risen.`;
    }
  }

  /** @param {number} time */
  #wait(time) {
    this.time += time;
    if (this.#changed.size > 0) this.#changed.clear();
  }

  #step() {
    const { described, ticksPerUnit, trace } = this.#design;
    const { machine, time } = this;
    if (described.time !== null) {
      machine.write({ address: described.time, width: 64, four_states: false }, BigInt(time) * ticksPerUnit);
    }
    const outcome = machine.step();
    this.steps++;
    this.#recorder.sample(time);
    trace.end = time;

    // Inputs are set one by one, so a check in logic may fail on the way. It does not end the run.
    for (const check of described.checks) {
      if (this.#beginsToFail(check, machine.bytes[check.address] !== 0)) this.#hear(check.message, false);
    }
    if (this.#beginsToFail(FAILING, outcome === "failing")) this.#log.report("error", (this.notice = FAILING), time);
    if (outcome === "endless") this.#end(ENDLESS);
  }

  /**
   * @param {object | string} check
   * @param {boolean} fails
   */
  #beginsToFail(check, fails) {
    const begins = fails && !this.#failing.has(check);
    if (fails) this.#failing.add(check);
    else this.#failing.delete(check);
    return begins;
  }

  /**
   * @param {Message} message
   * @param {boolean} mayEnd
   */
  #hear(message, mayEnd) {
    const { task, place } = message;
    const text = render(message, this.machine, this.#design.described.precision);
    if (task === "write") return this.#log.write(text);
    if (task !== "finish" && task !== "stop") this.#log.report(task, `${place}: ${text.trimEnd()}`, this.time);
    if (task === "info" || task === "warning") return;
    if (task === "error" || task === "fatal") this.#mark(`${place}: ${text.trimEnd() || `$${task}`}`);
    if (task !== "error" && mayEnd) this.#end(`Ended by $${task} at ${place}.`);
    else if (!this.hasEnded) this.notice = `A check failed at ${place}.`;
  }

  /** @param {string} message That of a check that has just failed. */
  #mark(message) {
    const { trace } = this.#design;
    if (trace.failureCount++ < MARKED) trace.failures.push({ time: this.time, message });
  }

  /** @param {string} reason */
  #end(reason) {
    if (!this.hasEnded) Object.assign(this, { hasEnded: true, notice: reason });
  }
}
