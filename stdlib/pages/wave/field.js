// A field that shows a time, and takes a new one on Enter or when it is left.

import { el } from "../common/dom.js";

export class TimeField {
  /** Whether it holds text of the user's that has not been taken. */
  #isEdited = false;
  #problem = el("p", { className: "problem", role: "alert", hidden: true });
  #take;
  #shown = "";

  /**
   * @param {string} label
   * @param {(text: string) => string} take Says what is wrong with the text, or else acts on it.
   */
  constructor(label, take) {
    this.#take = take;
    this.input = el("input", { ariaLabel: label, spellcheck: false, onfocus: () => this.input.select() });
    this.element = el("label", label.toLowerCase(), label, this.input, this.#problem);
    this.input.addEventListener("input", () => (this.#isEdited = true));
    this.input.addEventListener("blur", () => this.#commit());
    this.input.addEventListener("keydown", (event) => {
      if (event.key === "Escape") this.#revert();
      if (event.key !== "Enter") return;
      this.#commit();
      if (!this.#isEdited) this.input.blur();
    });
  }

  /** @param {string} text A refused text stays, with its message, until the time changes. */
  show(text) {
    if (text === this.#shown) return;
    this.#shown = text;
    if (!this.#isEdited || document.activeElement !== this.input) this.#revert();
  }

  #commit() {
    if (!this.#isEdited) return;
    const problem = this.#take(this.input.value.trim());
    if (problem) this.#complain(problem);
    else this.#revert();
  }

  #revert() {
    this.#isEdited = false;
    this.input.value = this.#shown;
    this.#complain("");
  }

  /** @param {string} problem */
  #complain(problem) {
    this.input.ariaInvalid = String(problem !== "");
    Object.assign(this.#problem, { textContent: problem, hidden: problem === "" });
  }
}
