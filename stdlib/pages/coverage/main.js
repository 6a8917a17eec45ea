// The page of coverage.

import { pageBytes } from "../common/data.js";
import { el, splitter } from "../common/dom.js";
import { topBar } from "../common/shell.js";
import { Hierarchy } from "./hierarchy.js";
import { KINDS, Model, formatPercent, grade } from "./model.js";
import { Points } from "./points.js";
import { Source } from "./source.js";

/** @param {string} name */
async function packedJson(name) {
  return JSON.parse(new TextDecoder().decode(await pageBytes(name)));
}

const model = new Model(await packedJson("coverage"), await packedJson("sources"));
const [hierarchy, source, points] = [new Hierarchy(model), new Source(model), new Points(model)];

/** @param {string} [kind] */
function kindButton(kind) {
  const { totals } = model.scope;
  const total = totals.kinds.get(kind ?? "");
  const percent = totals.percent(kind);
  const title = total ? `${total.covered} of ${total.all}` : "The mean of the kinds";
  const properties = { title, value: kind ?? "all", ariaPressed: String(kind === model.kind) };
  const button = el("button", properties, `${kind ?? "all"} `, el("b", grade(percent), formatPercent(percent)));
  button.onclick = () => model.filter({ kind });
  return button;
}

const kinds = el("div", "group kinds");
const switchMissed = () => model.filter({ onlyMissed: !model.onlyMissed });
const missed = el("button", { className: "only-missed", onclick: switchMissed }, "Only missed");
model.onFilter.push(() => {
  const present = KINDS.filter((kind) => model.scope.totals.kinds.has(kind) || kind === model.kind);
  kinds.replaceChildren(...[undefined, ...present].map(kindButton));
  missed.ariaPressed = String(model.onlyMissed);
});

const bar = topBar(document.title, [kinds, el("span", "spring"), missed], {
  Points: [
    { keys: ["ArrowUp", "ArrowDown"], does: "Walk the points", run: (down) => points.step(down ? 1 : -1) },
    { keys: ["n"], does: "Go to the next that is missed", run: () => model.selectNextMissed() },
    { keys: ["m"], does: "List only those that are missed", run: switchMissed },
  ],
  Scopes: [
    { keys: ["Shift+ArrowUp", "Shift+ArrowDown"], does: "Walk the scopes", run: (down) => hierarchy.step(down || -1) },
    { keys: ["/"], does: "Search the scopes", run: () => hierarchy.search.focus() },
  ],
});

const views = el("div", "views", source.element, points.element);
document.body.append(bar, el("main", {}, hierarchy.element, splitter("--side"), views));
model.filter({});
