// Starts the page, and lends it the scripts beside this one. It is a file, since the page's policy
// forbids inline scripts.

import { chartImage, mountChart } from "./chart.js";
import * as shelf from "./shelf.js";

/** @param {string} file */
function assetUrl(file) {
  return new URL(file, import.meta.url).href;
}

/**
 * @param {string} type
 * @param {Promise<Blob>} content
 */
async function copy(type, content) {
  const typed = content.then((blob) => new Blob([blob], { type }));
  // The content's own failure says more than the clipboard's.
  await navigator.clipboard.write([new ClipboardItem({ [type]: typed })]).finally(() => typed);
}

Object.assign(globalThis, { asktab: { assetUrl, chartImage, copy, mountChart, shelf } });

const notice = document.getElementById("starting");
try {
  /** @type {{ default: () => Promise<unknown> }} */
  const app = await import(assetUrl("asktab-app.js"));
  await app.default();
  notice?.remove();
} catch (error) {
  notice?.replaceChildren(`Asktab could not start (${String(error)}). Reload the page, or try a newer browser.`);
}

// Where the browser allows no service worker, the page works all the same, but only online.
navigator.serviceWorker?.register("offline.js").catch(() => {});
