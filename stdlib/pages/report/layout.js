// Gives each vertex of the graph a column and a row, in time linear in its size.

/** @import { Vertex } from "./build.js" */

/** @typedef {{column: number, row: number}} Cell */

/**
 * Files flow from left to right, and a chain of steps keeps to one row.
 * @param {Vertex[]} vertices Each stands after its makers.
 */
export function layOut(vertices) {
  const cells = new Map(vertices.map((vertex) => [vertex, { column: 0, row: -1 }]));
  const cell = (/** @type {Vertex} */ vertex) => /** @type {Cell} */ (cells.get(vertex));
  for (const vertex of vertices) {
    cell(vertex).column = vertex.makers.reduce((column, maker) => Math.max(column, cell(maker).column + 1), 0);
  }
  // What needs nothing stands just before its first reader.
  for (const vertex of vertices.filter(({ makers, readers }) => makers.length === 0 && readers.length > 0)) {
    cell(vertex).column = vertex.readers.reduce((column, it) => Math.min(column, cell(it).column - 1), Infinity);
  }

  /** @type {number[]} The first free row of each column. */
  const free = [];
  // Depth first from each result, with a stack of our own, since a chain may be thousands long.
  const pending = vertices.filter(({ readers }) => readers.length === 0).reverse();
  const entered = new Set();
  for (let vertex; (vertex = pending.at(-1)); ) {
    if (!entered.has(vertex)) {
      entered.add(vertex);
      const deepestLast = vertex.makers.toSorted((one, other) => other.makers.length - one.makers.length).reverse();
      deepestLast.filter((maker) => !entered.has(maker)).forEach((maker) => pending.push(maker));
      continue;
    }
    pending.pop();
    const own = cell(vertex);
    if (own.row >= 0) continue;
    const level = vertex.makers.reduce((row, maker) => Math.min(row, cell(maker).row), Infinity);
    own.row = Math.max(free[own.column] ?? 0, level < Infinity ? level : (free[own.column + 1] ?? 0));
    free[own.column] = own.row + 1;
  }
  return { cell, columns: free.length, rows: free.reduce((most, row) => Math.max(most, row), 0) };
}
