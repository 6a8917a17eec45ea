// What every page has: a bar at the top, keys with their help, and a light and a dark theme.

import { el, iconButton } from "./dom.js";
import { remember, settings } from "./settings.js";

/**
 * A line of the help.
 * @typedef {object} Shortcut
 * @property {string[]} keys Such as `f` or `Shift+ArrowLeft`. With no `run`, any words.
 * @property {string} does
 * @property {(which: number) => void} [run] It is given the place in `keys` of the one pressed.
 */

/** @typedef {Record<string, Shortcut[]>} Shortcuts Under their headings. */

const dark = matchMedia("(prefers-color-scheme: dark)");

/** @param {() => void} redraw Called when the colours change. */
export function onTheme(redraw) {
  new MutationObserver(redraw).observe(document.documentElement, { attributeFilter: ["data-theme"] });
}

/** The theme is the system's until the user chooses one. */
function applyTheme() {
  document.documentElement.dataset.theme = settings.theme ?? (dark.matches ? "dark" : "light");
}

function switchTheme() {
  remember("theme", document.documentElement.dataset.theme === "dark" ? "light" : "dark");
  applyTheme();
}

/**
 * A button that the mouse has pressed gives up the focus, or it would take the next Space or Enter for itself.
 * @param {MouseEvent} click
 */
function releaseButton({ detail, target }) {
  if (detail > 0 && target instanceof Element) target.closest("button")?.blur();
}

/**
 * Makes the bar, and starts to listen for the keys.
 * @param {string} title
 * @param {Node[]} tools They stand between the title and the buttons for the theme and the help.
 * @param {Shortcuts} shortcuts
 */
export function topBar(title, tools, shortcuts) {
  /** @type {Shortcuts} */
  const all = {
    ...shortcuts,
    Page: [
      { keys: ["t"], does: "Switch between light and dark", run: switchTheme },
      { keys: ["?"], does: "Show this help", run: () => help.showModal() },
    ],
  };
  const help = helpDialog(all);
  applyTheme();
  dark.addEventListener("change", applyTheme);
  addEventListener("click", releaseButton, { capture: true });
  addEventListener("keydown", (event) => help.open || dispatch(event, Object.values(all).flat()));
  return el(
    "header",
    "top",
    el("h1", { title }, title),
    ...tools,
    el(
      "div",
      "group",
      iconButton("Light or dark (t)", "M13.5 9.5A5.8 5.8 0 0 1 6.5 2.5a5.8 5.8 0 1 0 7 7z", switchTheme),
      iconButton("Help (?)", "M5.3 5.6a2.7 2.7 0 1 1 4 2.4C8.4 8.5 8 9 8 10M8 13v.1", () => help.showModal()),
    ),
    help,
  );
}

/** @param {KeyboardEvent} event */
export function keyName(event) {
  // Shift, and AltGr on some keyboards, are already part of a character.
  const isCharacter = event.key.length === 1;
  if (isCharacter && event.getModifierState("AltGraph")) return event.key;
  const control = event.ctrlKey || event.metaKey ? "Ctrl+" : "";
  return `${control}${event.altKey ? "Alt+" : ""}${event.shiftKey && !isCharacter ? "Shift+" : ""}${event.key}`;
}

/**
 * @param {KeyboardEvent} event
 * @param {Shortcut[]} shortcuts
 */
function dispatch(event, shortcuts) {
  const name = keyName(event);
  const target = event.target instanceof HTMLElement ? event.target : document.body;
  if (event.defaultPrevented || (target.matches("button") && [" ", "Enter"].includes(name))) return;
  if (target.matches("input, select, textarea")) {
    if (name === "Escape") target.blur();
    return;
  }
  const shortcut = shortcuts.find(({ keys, run }) => run && keys.includes(name));
  if (!shortcut) return;
  event.preventDefault();
  shortcut.run?.(shortcut.keys.indexOf(name));
}

/** @type {Record<string, string>} */
const KEY_CAPS = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", Escape: "Esc" };

/** @param {Shortcuts} shortcuts */
function helpDialog(shortcuts) {
  /** @param {string} key */
  const cap = (key) => el("kbd", {}, key === " " ? "Space" : key.replace(/\w+$/, (name) => KEY_CAPS[name] ?? name));
  const sections = Object.entries(shortcuts).map(([heading, lines]) => {
    const entries = lines.flatMap(({ keys, does }) => [el("dt", {}, ...keys.map(cap)), el("dd", {}, does)]);
    return el("section", {}, el("h2", {}, heading), el("dl", {}, ...entries));
  });
  const dialog = el("dialog", { className: "help", ariaLabel: "Help" }, el("div", {}, ...sections));
  dialog.addEventListener("click", () => dialog.close());
  return dialog;
}
