// Reads the trace that `stdlib/src/pages/wave/pack.rs` wrote into the page.

import { pageBytes, pageJson } from "../common/data.js";
import { Signal } from "./signal.js";
import { Trace } from "./trace.js";

/** @import { Timescale } from "../common/time.js" */
/** @import { Kind } from "./signal.js" */
/** @import { Details } from "./trace.js" */

/**
 * @typedef {{kind: Kind, width: number, changes: number, offset: number, unknown?: true, texts?: string[]}} Packed
 *
 * @typedef {object} Index
 * @property {Timescale} timescale
 * @property {number} start
 * @property {number} end
 * @property {{name: string, parent: number}[]} scopes They are numbered from 1, since 0 is the root.
 * @property {({name: string, scope: number, signal: number} & Details)[]} variables
 * @property {Packed[]} signals
 */

export async function loadTrace() {
  /** @type {Index} */
  const index = pageJson("index");
  const bytes = await pageBytes("changes");
  const trace = Object.assign(new Trace(index.timescale), { start: index.start, end: index.end });
  const signals = index.signals.map((packed) => {
    /** @type {Signal | undefined} */
    let signal;
    return { kind: packed.kind, width: packed.width, load: () => (signal ??= unpack(packed, bytes)) };
  });
  const scopes = [trace.root];
  index.scopes.forEach(({ name, parent }) => scopes.push(scopes[parent].scope(name)));
  index.variables.forEach((variable) => scopes[variable.scope].add(variable.name, signals[variable.signal], variable));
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
