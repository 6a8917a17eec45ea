// The points of coverage, their hierarchy, and what is selected of them.

export const KINDS = ["line", "branch", "toggle", "state", "transition", "assertion", "cover", "bin"];

/** Puts `lane[2]` before `lane[10]`. */
const order = new Intl.Collator("en", { numeric: true }).compare;

/**
 * As `Coverage::to_bytes` writes it.
 * @typedef {object} Saved
 * @property {string[]} tests
 * @property {string[]} scopes
 * @property {string[]} files
 * @property {[string, number, number, number, number, string, number, number, number, number[]][]} points
 */

/**
 * @typedef {object} Point
 * @property {string} kind
 * @property {Scope} scope
 * @property {string} file
 * @property {number} line
 * @property {number} column
 * @property {string} name For a line, its text.
 * @property {number} count
 * @property {number} goal
 * @property {boolean} isCovered
 * @property {number} reachedBy How many tests reached it.
 * @property {number[]} tests The first of those.
 */

/** How many points of each kind are covered. */
export class Totals {
  /** @type {Map<string, { covered: number, all: number }>} */
  kinds = new Map();

  /** @param {Point} point */
  add({ kind, isCovered }) {
    const total = this.kinds.get(kind) ?? { covered: 0, all: 0 };
    total.all += 1;
    total.covered += Number(isCovered);
    this.kinds.set(kind, total);
  }

  /**
   * Of one kind, or else the mean of all, as the command line gives it. NaN if there are no such points.
   * @param {string} [kind]
   */
  percent(kind) {
    const totals = [...this.kinds].filter(([name]) => !kind || name === kind);
    return totals.reduce((sum, [, { covered, all }]) => sum + (100 * covered) / all, 0) / totals.length;
  }
}

/** An instance, a block, a cover group or a cover point. */
export class Scope {
  /** @type {Map<string, Scope>} */
  children = new Map();
  /** @type {Point[]} */
  points = [];
  /** With those of its children. */
  totals = new Totals();
  isOpen = false;

  /**
   * @param {string} name
   * @param {Scope} [parent]
   */
  constructor(name, parent) {
    this.name = name;
    this.parent = parent;
    /** @type {number} */
    this.depth = parent ? parent.depth + 1 : 0;
    /** @type {string} */
    this.path = parent?.parent ? `${parent.path}.${name}` : name;
  }

  /** @param {string} name */
  child(name) {
    const child = this.children.get(name) ?? new Scope(name, this);
    this.children.set(name, child);
    return child;
  }

  /** @param {Point} point Its own, or one below it. */
  count(point) {
    this.totals.add(point);
    this.parent?.count(point);
  }

  /**
   * Itself, and then those below it.
   * @param {(scope: Scope) => boolean} enters
   * @returns {Generator<Scope>}
   */
  *walk(enters = () => true) {
    yield this;
    if (enters(this)) for (const child of this.children.values()) yield* child.walk(enters);
  }
}

export class Model {
  root = new Scope("All");
  scope = this.root;
  /** @type {string | undefined} */
  kind;
  onlyMissed = false;
  /** @type {Point[]} Those of the scope and the kind, in the order of the source. */
  points = [];
  /** @type {Point | undefined} */
  point;
  /** @type {(() => void)[]} */
  onFilter = [];
  /** @type {(() => void)[]} */
  onPoint = [];

  /**
   * @param {Saved} saved
   * @param {Record<string, string>} texts The sources that could be read.
   */
  constructor({ tests, scopes, files, points }, texts) {
    this.tests = tests;
    this.lines = new Map(Object.entries(texts).map(([file, text]) => [file, text.trimEnd().split(/\r?\n/)]));
    /** @param {string} path */
    const find = (path) => path.split(".").reduce((scope, name) => scope.child(name), this.root);
    scopes.toSorted(order).forEach(find);
    const found = scopes.map(find);
    for (const [kind, at, file, line, column, name, count, goal, reachedBy, tests] of points) {
      const place = { scope: found[at], file: files[file], line, column };
      const shown = name || (this.lines.get(files[file])?.[line - 1]?.trim() ?? "");
      const point = { kind, ...place, name: shown, count, goal, isCovered: count >= goal, reachedBy, tests };
      point.scope.points.push(point);
      point.scope.count(point);
    }
    for (const scope of this.root.walk((scope) => scope.depth < 2)) scope.isOpen = true;
  }

  /** @param {Partial<Pick<Model, "scope" | "kind" | "onlyMissed">>} change */
  filter(change) {
    Object.assign(this, change);
    const all = [...this.scope.walk()].flatMap((scope) => scope.points);
    this.points = all.filter(({ kind }) => !this.kind || kind === this.kind);
    const files = new Map([...new Set(all.map(({ file }) => file))].map((file, rank) => [file, rank]));
    /** @param {Point} point */
    const rank = ({ file }) => files.get(file) ?? 0;
    this.points.sort((a, b) => {
      const byPlace = rank(a) - rank(b) || a.line - b.line || a.column - b.column;
      return byPlace || KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind) || order(a.name, b.name);
    });
    this.onFilter.forEach((tell) => tell());
    const stays = this.points.find((point) => point === this.point && !(this.onlyMissed && point.isCovered));
    this.select(stays ?? this.points.find(({ isCovered }) => !isCovered) ?? this.points[0]);
  }

  /** @param {Point | undefined} point */
  select(point) {
    this.point = point;
    this.onPoint.forEach((tell) => tell());
  }

  selectNextMissed() {
    const at = this.points.findIndex((point) => point === this.point);
    const missed = this.points.find(({ isCovered }, index) => !isCovered && index > at);
    this.select(missed ?? this.points.find(({ isCovered }) => !isCovered) ?? this.point);
  }
}

/**
 * Rounded down, so that 100% means all.
 * @param {number} percent
 */
export function formatPercent(percent) {
  return Number.isNaN(percent) ? "" : `${(Math.floor(percent * 10 + 1e-9) / 10).toFixed(1)}%`;
}

/**
 * The class that colours a percentage.
 * @param {number} percent
 */
export function grade(percent) {
  if (percent === 100) return "covered";
  return percent === 0 ? "missed" : "partial";
}
