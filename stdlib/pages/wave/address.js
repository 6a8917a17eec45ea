// Keeps the view in the page's address, so that it outlasts a rebuild and a reload, and can be passed on.

import { radixesOf } from "./radix.js";

/** @import { Variable } from "./trace.js" */
/** @import { Viewer } from "./viewer.js" */

/** Browsers refuse an address of a few megabytes. */
const LONGEST = 500_000;

/** @param {Variable} variable */
const nameOf = ({ path, range }) => path + range;

/** @param {Viewer} viewer */
export function saveView({ axis, cursors: { cursor, marker }, rows }) {
  const fields = new URLSearchParams({ cursor: String(cursor) });
  if (marker !== undefined) fields.set("marker", String(marker));
  if (axis.span < axis.last - axis.first) fields.set("view", `${axis.start}_${axis.span}`);
  for (const { variable, radix, isAnalog } of rows.all) {
    fields.append(isAnalog ? `${radix}.curve` : radix, nameOf(variable));
  }
  const text = String(fields);
  if (text.length < LONGEST) history.replaceState(null, "", `#${text}`);
}

/**
 * What no longer fits the trace is passed over.
 * @param {Viewer} viewer
 */
export function restoreView({ axis, cursors, rows, trace }) {
  const fields = new URLSearchParams(location.hash.slice(1));
  if (fields.size === 0) return;
  const variables = new Map(trace.variables().map((variable) => [nameOf(variable), variable]));
  const shown = new Map([...fields].map(([style, name]) => [variables.get(name), style.split(".")]));
  const known = [...shown.keys()].filter((variable) => variable !== undefined);
  if (known.length === 0) return;
  rows.remove(rows.all);
  rows.add(known);
  for (const row of rows.all) {
    const [radix, curve] = shown.get(row.variable) ?? [];
    row.radix = radixesOf(row.variable).find((allowed) => allowed === radix) ?? row.radix;
    row.isAnalog = curve !== undefined && row.variable.signal.stride > 0;
  }
  const [cursor, marker] = ["cursor", "marker"].map((name) => parseFloat(fields.get(name) ?? ""));
  const [start, span] = (fields.get("view") ?? "").split("_").map(parseFloat);
  if (Number.isFinite(cursor)) cursors.place(cursor);
  if (Number.isFinite(marker)) cursors.mark(marker);
  if (Number.isFinite(start + span)) axis.show(start, span);
}
