// The page of a finished waveform.

import { restoreView, saveView } from "./address.js";
import { loadTrace } from "./load.js";
import { Viewer } from "./viewer.js";

let saving = 0;

/** Browsers limit how often the address may change, so this waits for a pause. */
function saveSoon() {
  clearTimeout(saving);
  saving = setTimeout(() => saveView(viewer), 200);
}

const viewer = new Viewer(await loadTrace(), { title: document.title, onDraw: saveSoon });
document.body.append(viewer.bar, viewer.element);
restoreView(viewer);
