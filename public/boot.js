// Starts the page, and lends it the scripts beside this one. It is a file, since the page's policy
// forbids inline scripts.

import { chartImage, mountChart } from "./chart.js";
import { fetchModule, getEngine, loadCharts, startWorker } from "./code.js";
import * as parser from "./parser.js";
import { print } from "./print.js";
import * as storage from "./storage.js";

/**
 * @param {string} type
 * @param {Promise<Blob>} content
 */
async function copy(type, content) {
  const typed = content.then((blob) => new Blob([blob], { type }));
  // The content's own failure says more than the clipboard's.
  await navigator.clipboard.write([new ClipboardItem({ [type]: typed })]).finally(() => typed);
}

Object.assign(globalThis, { asktab: { chartImage, copy, fetchModule, getEngine, loadCharts, mountChart, parser, print, startWorker, storage } });

const notice = document.getElementById("starting");
try {
  /** @type {{ default: (source: { module_or_path: Response }) => Promise<unknown> }} */
  const app = await import(new URL("page/main.js", import.meta.url).href);
  await app.default({ module_or_path: await fetchModule(new URL("page/main_bg.wasm", import.meta.url)) });
  notice?.remove();
} catch (error) {
  notice?.replaceChildren(`Asktab could not start (${String(error)}). Reload the page, or try a newer browser.`);
}
