// Reads the trace that `stdlib/src/pages/wave/pack.rs` wrote into the page.

import { pageBytes, pageJson } from "../common/data.js";
import { applyTypes, separateWires } from "./parts.js";
import { Signal } from "./signal.js";
import { Trace } from "./trace.js";

/** @import { Timescale } from "../common/time.js" */
/** @import { Types } from "./parts.js" */
/** @import { Kind } from "./signal.js" */
/** @import { Details, Variable } from "./trace.js" */

/**
 * @typedef {{kind: Kind, width: number, changes: number, offset: number, unknown?: true, texts?: string[]}} Packed
 *
 * @typedef {object} Index
 * @property {Timescale} timescale
 * @property {number} start
 * @property {number} end
 * @property {{name: string, parent: number}[]} scopes They are numbered from 1, since 0 is the root.
 * @property {({name: string, scope: number, signal: number, joined?: true} & Details)[]} variables
 * @property {Packed[]} signals
 * @property {Types} types
 * @property {Trace["failures"]} failures
 * @property {number} failureCount
 */

export async function loadTrace() {
  /** @type {Index} */
  const index = pageJson("index");
  const bytes = await pageBytes("changes");
  const { timescale, start, end, failures, failureCount } = index;
  // Simulators state a tick of one second when the design has no timescale.
  const hasUnit = timescale?.factor !== 1 || timescale.exponent !== 0;
  const trace = Object.assign(new Trace(hasUnit ? timescale : null), { start, end, failures, failureCount });
  const signals = index.signals.map((packed) => {
    /** @type {Signal | undefined} */
    let signal;
    return { kind: packed.kind, width: packed.width, load: () => (signal ??= unpack(packed, bytes)) };
  });
  const scopes = [trace.root];
  index.scopes.forEach(({ name, parent }) => scopes.push(scopes[parent].scope(name)));
  /** @type {Set<Variable>} */
  const joined = new Set();
  for (const packed of index.variables) {
    const variable = scopes[packed.scope].add(packed.name, signals[packed.signal], packed);
    if (packed.joined) joined.add(variable);
  }
  // Icarus declares scopes that hold nothing, such as `$unit`.
  for (const { scopes: inner } of trace.root.descendants().reverse()) {
    for (const scope of inner.values()) {
      if (scope.scopes.size === 0 && scope.variables.length === 0) inner.delete(scope.name);
    }
  }
  separateWires(joined);
  applyTypes(trace.variables(), index.types);
  return trace;
}

/**
 * @param {Packed} packed
 * @param {Uint8Array<ArrayBuffer>} bytes
 */
function unpack({ kind, width, changes, offset, unknown, texts = [] }, bytes) {
  const signal = Object.assign(new Signal(kind, width), { length: changes, times: new Float64Array(changes), texts });
  for (let change = 0, time = 0; change < changes; change++) {
    for (let weight = 1, byte = 128; byte >= 128; weight *= 128) {
      byte = bytes[offset++];
      time += (byte & 127) * weight;
    }
    signal.times[change] = time;
  }
  const size = changes * signal.stride;
  signal.bytes = bytes.subarray(offset, offset + size);
  if (unknown) signal.unknown = bytes.subarray(offset + size, offset + 2 * size);
  for (let at = 0; at < signal.unknown.length; at++) {
    const change = Math.floor(at / signal.stride);
    if (signal.unknown[at] && signal.unknownChanges.at(-1) !== change) signal.unknownChanges.push(change);
  }
  return signal;
}
