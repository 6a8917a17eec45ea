// A scrolling list of any length, of which only the rows in sight are in the document.

import { clamp, el, pointIn } from "./dom.js";

export const ROW_HEIGHT = 26;

export class List {
  #rows = el("div", "rows");
  #render;
  length = 0;
  /** As tall as all the rows. */
  sheet = el("div", "sheet", this.#rows);
  element = el("div", "list", this.sheet);

  /**
   * @param {(index: number) => HTMLElement} render
   * @param {() => void} redraw Asks for a call of `draw`.
   */
  constructor(render, redraw) {
    this.#render = render;
    this.element.addEventListener("scroll", redraw);
    new ResizeObserver(redraw).observe(this.element);
  }

  /** @param {number} length */
  resize(length) {
    this.length = length;
    this.sheet.style.height = `${length * ROW_HEIGHT}px`;
  }

  /** @returns {[number, number]} The first row in sight, and the one after the last. */
  inSight() {
    const { scrollTop, clientHeight } = this.element;
    const end = Math.min(this.length, Math.ceil((scrollTop + clientHeight) / ROW_HEIGHT));
    return [clamp(Math.floor(scrollTop / ROW_HEIGHT), 0, end), end];
  }

  draw() {
    const [first, end] = this.inSight();
    this.#rows.style.top = `${first * ROW_HEIGHT}px`;
    this.#rows.replaceChildren(...Array.from({ length: end - first }, (_, at) => this.#render(first + at)));
  }

  /**
   * The row under the pointer, which may be past either end.
   * @param {MouseEvent} event
   */
  indexAt(event) {
    return Math.floor(pointIn(event, this.sheet).y / ROW_HEIGHT);
  }

  /** @param {number} index */
  reveal(index) {
    const { scrollTop, clientHeight } = this.element;
    const top = index * ROW_HEIGHT;
    this.element.scrollTop = Math.min(top, Math.max(scrollTop, top + ROW_HEIGHT - clientHeight));
  }
}
