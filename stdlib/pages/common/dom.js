// Making elements and handling the pointer. Text goes in as text: nothing here parses HTML.

import { remember, settings } from "./settings.js";

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]> | string} [properties] A string is the class.
 * @param {...(Node | string | false | undefined)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function el(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, typeof properties === "string" ? { className: properties } : properties);
  element.append(...children.filter((child) => child !== false && child !== undefined));
  return element;
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {...Node} children
 * @returns {SVGElementTagNameMap[Tag]}
 */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
  element.append(...children);
  return element;
}

/** @param {string} path Strokes in a square of 16. */
export function icon(path) {
  return svg("svg", { class: "icon", viewBox: "0 0 16 16" }, svg("path", { d: path }));
}

/**
 * @param {string} label
 * @param {string} path Of its icon.
 * @param {() => void} run
 */
export function iconButton(label, path, run) {
  return el("button", { className: "plain", title: label, ariaLabel: label, onclick: run }, icon(path));
}

/**
 * Gives a function that asks for `draw`, which runs once in the next frame however often it is asked for.
 * @param {() => void} draw
 */
export function oncePerFrame(draw) {
  let isAsked = false;
  return () => {
    if (isAsked) return;
    isAsked = true;
    requestAnimationFrame(() => {
      isAsked = false;
      draw();
    });
  };
}

/**
 * @typedef {object} Gesture
 * @property {(event: PointerEvent) => void} [move] Called once the pointer has left the place of the press.
 * @property {(event: PointerEvent) => void} [drop] The end of a drag.
 * @property {(event: PointerEvent) => void} [click] The end of a press that did not move.
 */

/**
 * @param {HTMLElement} element
 * @param {(press: PointerEvent) => Gesture} begin
 */
export function onPress(element, begin) {
  element.addEventListener("pointerdown", (press) => {
    if (press.button !== 0) return;
    const gesture = begin(press);
    const listening = new AbortController();
    const { signal } = listening;
    let hasMoved = false;
    /** @param {PointerEvent} event */
    const move = (event) => {
      hasMoved ||= Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) > 3;
      if (hasMoved) gesture.move?.(event);
    };
    /** @param {PointerEvent} event */
    const release = (event) => {
      listening.abort();
      (hasMoved ? gesture.drop : gesture.click)?.(event);
    };
    addEventListener("pointermove", move, { signal });
    addEventListener("pointerup", release, { signal });
    addEventListener("pointercancel", () => listening.abort(), { signal });
  });
}

/**
 * The pointer's place within an element.
 * @param {MouseEvent} event
 * @param {Element} element
 */
export function pointIn(event, element) {
  const { left, top } = element.getBoundingClientRect();
  return { x: event.clientX - left, y: event.clientY - top };
}

/**
 * A handle that resizes the element before it.
 * @param {string} variable The CSS variable that holds that element's width.
 */
export function splitter(variable) {
  const handle = el("div", "splitter");
  if (settings[variable]) document.body.style.setProperty(variable, settings[variable]);
  onPress(handle, (press) => {
    const width = handle.previousElementSibling?.getBoundingClientRect().width ?? 0;
    /** @param {PointerEvent} event */
    const widthAt = (event) => clamp(width + event.clientX - press.clientX, 120, innerWidth * 0.6);
    return {
      move: (event) => document.body.style.setProperty(variable, `${widthAt(event)}px`),
      drop: (event) => remember(variable, `${widthAt(event)}px`),
    };
  });
  return handle;
}

/**
 * @param {number} value
 * @param {number} low It wins if the bounds cross.
 * @param {number} high
 */
export function clamp(value, low, high) {
  return Math.max(low, Math.min(value, high));
}

/**
 * @param {number} number
 * @param {string} noun
 */
export function count(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/**
 * A test for lower-case text: it must hold each word of the query, in which `*` stands for anything.
 * @param {string} query
 * @returns {(text: string) => boolean}
 */
export function matcher(query) {
  const words = query.toLowerCase().split(/\s+/).map((word) => word.split("*"));
  return (text) =>
    words.every((parts) => {
      let from = 0;
      return parts.every((part) => {
        const at = text.indexOf(part, from);
        from = at + part.length;
        return at >= 0;
      });
    });
}
