// The graph of steps and sources. Only the cards in sight are in the document.

import { clamp, el, onPress, oncePerFrame, svg } from "../common/dom.js";
import { mark, stateAndTags, summary } from "./build.js";
import { layOut } from "./layout.js";

/** @import { Build, Vertex } from "./build.js" */

/** The size of a card, and the gaps beside and below it. */
const [WIDTH, HEIGHT, GUTTER, GAP] = [204, 70, 40, 16];
const MARGIN = 18;
/** How far below the top of a card its edges meet it. */
const PORT = 17;

export class Graph {
  #edges = svg("svg", { class: "edges" });
  #cards = el("div");
  #sheet = el("div", "sheet", this.#edges, this.#cards);
  element = el("section", { className: "graph", ariaLabel: "Graph of steps" }, this.#sheet);
  #build;
  #layout;

  /** @param {Build} build */
  constructor(build) {
    this.#build = build;
    this.#layout = layOut(build.vertices);
    this.#sheet.style.width = `${this.#layout.columns * (WIDTH + GUTTER) - GUTTER + 2 * MARGIN}px`;
    this.#sheet.style.height = `${this.#layout.rows * (HEIGHT + GAP) - GAP + 2 * MARGIN}px`;

    const redraw = oncePerFrame(() => this.#draw());
    this.element.addEventListener("scroll", redraw);
    new ResizeObserver(redraw).observe(this.element);
    onPress(this.#sheet, (press) => {
      const { scrollLeft, scrollTop } = this.element;
      return {
        move: ({ clientX, clientY }) =>
          this.element.scrollTo(scrollLeft + press.clientX - clientX, scrollTop + press.clientY - clientY),
      };
    });
    build.onSelect.push((vertex) => {
      this.#reveal(vertex);
      redraw();
    });
  }

  /**
   * The top left of a card.
   * @param {Vertex} vertex
   */
  #corner(vertex) {
    const { column, row } = this.#layout.cell(vertex);
    return { x: MARGIN + column * (WIDTH + GUTTER), y: MARGIN + row * (HEIGHT + GAP) };
  }

  /** @param {Vertex} vertex */
  #reveal(vertex) {
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = this.element;
    const { x, y } = this.#corner(vertex);
    this.element.scrollTo(
      clamp(scrollLeft, x + WIDTH + MARGIN - clientWidth, x - MARGIN),
      clamp(scrollTop, y + HEIGHT + MARGIN - clientHeight, y - MARGIN),
    );
  }

  #draw() {
    const { vertices, selected } = this.#build;
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = this.element;
    const [left, right] = [scrollLeft - WIDTH - GUTTER, scrollLeft + clientWidth + GUTTER];
    const [top, bottom] = [scrollTop - HEIGHT - GAP, scrollTop + clientHeight + GAP];
    /** @param {{x: number, y: number}} corner */
    const near = ({ x, y }) => {
      return { x: clamp(x, left - WIDTH, right + WIDTH), y: clamp(y, top - HEIGHT, bottom + HEIGHT) };
    };

    const cards = [];
    // Ends out of sight are drawn just out of sight, so the thousands of edges of a sweep come to a few.
    /** @type {Record<string, Set<string>>} */
    const paths = { plain: new Set(), critical: new Set(), selected: new Set() };
    for (const vertex of vertices) {
      const to = this.#corner(vertex);
      if (to.x > left && to.x < right && to.y > top && to.y < bottom) cards.push(this.#card(vertex));
      for (const maker of vertex.makers) {
        const from = this.#corner(maker);
        if (to.x < left || from.x > right || Math.max(from.y, to.y) < top || Math.min(from.y, to.y) > bottom) continue;
        const isCritical = maker.isCritical && vertex.isCritical;
        const kind = isCritical ? "critical" : maker === selected || vertex === selected ? "selected" : "plain";
        paths[kind].add(route(near(from), near(to), this.#layout.cell(maker).row));
      }
    }
    this.#cards.replaceChildren(...cards);
    const drawn = Object.entries(paths).map(([kind, all]) => svg("path", { class: kind, d: [...all].join("") }));
    this.#edges.replaceChildren(...drawn);
  }

  /** @param {Vertex} vertex */
  #card(vertex) {
    const { name, outcome, subject, files, isCritical } = vertex;
    const isStep = outcome !== "source";
    const chips = el("div", "chips", ...files.flatMap((file) => stateAndTags(file, false)));
    const path = el("span", "name subject spring", el("bdi", {}, subject));
    const title = isStep ? `${name}\n${subject}` : name;
    const card = el(
      "div",
      { className: `card ${outcome}`, title, onclick: () => this.#build.select(vertex) },
      el("div", "line", mark(outcome), isStep ? el("b", "name", name) : path),
      isStep && el("div", "line dim about", path, el("span", "took", summary(vertex))),
      chips.hasChildNodes() && chips,
    );
    card.classList.toggle("critical", isCritical);
    card.classList.toggle("selected", vertex === this.#build.selected);
    const { x, y } = this.#corner(vertex);
    Object.assign(card.style, { left: `${x}px`, top: `${y}px`, width: `${WIDTH}px`, maxHeight: `${HEIGHT}px` });
    return card;
  }
}

/**
 * An edge with its arrow. It keeps to the gutters, and to the gap above its reader's row, so it crosses no card.
 * @param {{x: number, y: number}} from The corner of the maker.
 * @param {{x: number, y: number}} to
 * @param {number} row The maker's. Makers that are near each other get different tracks in the gutter.
 */
function route(from, to, row) {
  const track = from.x + WIDTH + 8 + 5 * (row % 4);
  const isFar = to.x - from.x > WIDTH + GUTTER;
  const detour = isFar ? `V${to.y - GAP / 2}H${to.x - 12}` : "";
  return `M${from.x + WIDTH} ${from.y + PORT}H${track}${detour}V${to.y + PORT}H${to.x - 3}m-5 -4l5 4-5 4`;
}
