// The page in which a design runs.

import { pageBytes, pageJson } from "../common/data.js";
import { el } from "../common/dom.js";
import { Viewer } from "../wave/viewer.js";
import { Bench, PERIOD } from "./bench.js";
import { Design } from "./design.js";
import { Log } from "./log.js";
import { interfaceOf } from "./machine.js";
import { Memories } from "./memories.js";
import { Ports } from "./ports.js";
import { Runner } from "./runner.js";

/** How many cycles are in sight at first. */
const IN_SIGHT = 16;

/** @param {unknown} error */
function giveUp(error) {
  document.body.replaceChildren(el("header", "failure", `This browser cannot run the design: ${error}`));
  return Promise.reject(error);
}

const module = await pageBytes("module")
  .then((bytes) => WebAssembly.compile(bytes))
  .catch(giveUp);
const design = new Design(interfaceOf(module), pageJson("memories"));
document.title = design.tops.map(({ name }) => name).join(", ") || document.title;
const log = new Log(design.trace.timescale);
let bench = await Bench.start(module, design, log).catch(giveUp);

const changed = () => viewer.refresh();
const redraw = () => viewer.redraw();
const ports = new Ports(design, () => bench, changed);
const runner = new Runner({ bench: () => bench, clocks: () => ports.clocks, restart, changed }, design.outputs);
const memories = design.memories.length > 0 ? new Memories(design.memories, () => bench.machine, redraw) : undefined;

/** @type {Viewer} */
const viewer = new Viewer(design.trace, {
  title: document.title,
  shown: design.firstShown(),
  span: IN_SIGHT * PERIOD,
  shortcuts: { Running: runner.shortcuts },
  onDraw: drawPanels,
});

function drawPanels() {
  if (!runner.isRunning) memories?.follow(bench.steps);
  [runner, ports, log, memories].forEach((panel) => panel?.draw());
}

async function restart() {
  bench = await Bench.start(module, design, log).catch(giveUp);
  ports.reset();
  memories?.reset();
  viewer.refresh();
  viewer.axis.show(0, IN_SIGHT * PERIOD);
}

const drawer = el("div", "drawer", memories?.element, log.element);
const side = el("aside", "bench", runner.element, ports.element);
document.body.append(viewer.bar, el("div", "stage", el("div", "views", viewer.element, drawer), side));
