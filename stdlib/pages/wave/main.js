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

// What an op has made is always called `out`, and then the page's own name says more.
const page = /\/([\w.-]+)\.html$/.exec(location.pathname)?.[1];
if (page && /^out\.\w+$/.test(document.title)) document.title = page;

const viewer = new Viewer(await loadTrace(), { title: document.title, onDraw: saveSoon });
document.body.append(viewer.bar, viewer.element);
restoreView(viewer);
