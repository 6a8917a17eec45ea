// What the viewer shows: scopes of variables, each of which names a signal.

import { Signal } from "./signal.js";

/** @import { Timescale } from "../common/time.js" */
/** @import { Kind } from "./signal.js" */

export class Trace {
  root = new Scope("", null);
  /** The first and the last time, in whole ticks. */
  start = 0;
  end = 0;
  /** @type {{time: number, message: string}[]} The first checks that failed, in the order of their times. */
  failures = [];
  failureCount = 0;

  /** @param {Timescale} timescale */
  constructor(timescale) {
    this.timescale = timescale;
  }

  /** Every variable but the parts of others: those of a scope, and then those below it. */
  wholes() {
    return this.root.descendants().flatMap((scope) => scope.variables);
  }

  /** Every variable, with its parts after it. */
  variables() {
    return this.wholes().flatMap((variable) => variable.withParts());
  }
}

/** @param {string} name */
const isIndex = (name) => /^\[-?\d+\]$/.test(name);

export class Scope {
  /** @type {Map<string, Scope>} */
  scopes = new Map();
  /** @type {Variable[]} */
  variables = [];

  /**
   * @param {string} name
   * @param {Scope | null} parent
   */
  constructor(name, parent) {
    this.name = name;
    /** @type {string} */
    this.path = parent ? parent.pathOf(name) : "";
    /** @type {number} */
    this.depth = parent ? parent.depth + 1 : 0;
    /**
     * Where its name starts in its path. That of a row of a memory starts with the memory's.
     * @type {number}
     */
    this.nameStart = parent && isIndex(name) ? parent.nameStart : this.path.length - name.length;
  }

  /** @param {string} name */
  pathOf(name) {
    return this.path && !isIndex(name) ? `${this.path}.${name}` : this.path + name;
  }

  /**
   * The scope of this name within this one, which is made if need be.
   * @param {string} name
   */
  scope(name) {
    const scope = this.scopes.get(name) ?? new Scope(name, this);
    this.scopes.set(name, scope);
    return scope;
  }

  /**
   * Adds a variable. Several may have the same signal.
   * @param {string} name
   * @param {Signal | Unloaded} signal
   * @param {Details} [details]
   */
  add(name, signal, details = {}) {
    const variable = new Variable(name, this, signal, details);
    this.variables.push(variable);
    return variable;
  }

  /**
   * This scope and those below it, each before its own.
   * @param {(scope: Scope) => boolean} [enters] Whether to go below a scope.
   */
  descendants(enters = () => true) {
    const found = [];
    /** @type {Scope[]} */
    const pending = [this];
    for (let scope; (scope = pending.pop()); ) {
      found.push(scope);
      if (enters(scope)) [...scope.scopes.values()].reverse().forEach((inner) => pending.push(inner));
    }
    return found;
  }
}

/** @typedef {{kind: Kind, width: number, load: () => Signal}} Unloaded A signal that is made when it is first shown. */

/**
 * @typedef {object} Details
 * @property {string} [range] As it was declared, such as `[7:0]`.
 * @property {boolean} [signed]
 * @property {Record<string, string>} [names] Of an enum's values, by all their binary digits.
 */

/**
 * Stands in for a variable that an earlier run had, and has no values.
 * @param {string} name Its path and its range.
 */
export function missingVariable(name) {
  return Object.assign(new Variable(name, new Scope("", null), new Signal("text"), {}), { isMissing: true });
}

export class Variable {
  isMissing = false;
  isStruct = false;
  /** @type {Scope | undefined} It holds the members, elements or bits, and is not among the scopes of the trace. */
  parts;
  #isPart = false;
  #source;

  /**
   * @param {string} name
   * @param {Scope} scope
   * @param {Signal | Unloaded} source
   * @param {Details} details
   */
  constructor(name, scope, source, { range, signed = false, names }) {
    this.#source = source;
    this.name = name;
    this.scope = scope;
    this.path = scope.pathOf(name);
    this.kind = source.kind;
    this.width = source.width;
    this.range = range ?? (source.width > 1 ? `[${source.width - 1}:0]` : "");
    this.signed = signed;
    this.names = names;
  }

  get signal() {
    if ("load" in this.#source) this.#source = this.#source.load();
    return this.#source;
  }

  /** Its name, which for an element or a bit starts with that of the whole. */
  get label() {
    return isIndex(this.name) ? this.path.slice(this.scope.nameStart) : this.name;
  }

  /**
   * Some of its bits, as a signal.
   * @param {number} low
   * @param {number} width
   * @returns {Unloaded}
   */
  select(low, width) {
    return { kind: "bits", width, load: () => this.signal.select(low, width) };
  }

  /**
   * @param {string} name
   * @param {number} low The lowest of its bits in this one.
   * @param {number} width
   * @param {Details} [details]
   */
  addPart(name, low, width, details) {
    this.parts ??= new Scope(this.name, this.scope);
    // A member of a member is named from the whole on.
    if (this.#isPart) this.parts.nameStart = this.scope.nameStart;
    const part = this.parts.add(name, this.select(low, width), details);
    part.#isPart = true;
    return part;
  }

  /**
   * @param {(variable: Variable) => boolean} [enters] Whether to go on to a variable's parts.
   * @returns {Variable[]}
   */
  withParts(enters = () => true) {
    if (!this.parts || !enters(this)) return [this];
    return [this, ...this.parts.variables.flatMap((part) => part.withParts(enters))];
  }
}
