// Starts the page, and lends it the scripts beside this one. It is a file, since the page's policy
// forbids inline scripts.

import { chartImage, mountChart } from "./chart.js";
import { copy, copyTable } from "./clipboard.js";
import { fetchModule, getEngine, loadCharts, startWorker } from "./code.js";
import * as device from "./device.js";
import * as linked from "./linked.js";
import * as parser from "./parser.js";
import { print, printBoard } from "./print.js";
import * as storage from "./storage.js";

Object.assign(globalThis, { asktab: { chartImage, copy, copyTable, device, fetchModule, getEngine, linked, loadCharts, mountChart, parser, print, printBoard, startWorker, storage } });

const notice = document.getElementById("starting");
try {
  /** @type {{ default: (source: { module_or_path: Response }) => Promise<unknown> }} */
  const app = await import(new URL("page/main.js", import.meta.url).href);
  await app.default({ module_or_path: await fetchModule(new URL("page/main_bg.wasm", import.meta.url)) });
  notice?.remove();
} catch (error) {
  notice?.replaceChildren(`Asktab could not start (${String(error)}). Reload the page, or try a newer browser.`);
}
