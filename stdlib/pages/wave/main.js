// The page of a finished waveform.

import { Address } from "./address.js";
import { loadTrace } from "./load.js";
import { Viewer } from "./viewer.js";

// What an op has made is always called `out`, and then the page's own name says more.
const page = /\/([\w.-]+)\.html$/.exec(location.pathname)?.[1];
if (page && /^out\.\w+$/.test(document.title)) document.title = page;

/** @type {Viewer} */
const viewer = new Viewer(await loadTrace(), { title: document.title, onDraw: () => address.saveSoon() });
document.body.append(viewer.bar, viewer.element);
const address = new Address(viewer);
