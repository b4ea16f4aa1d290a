// Starts the page. It is a file, since the page's policy forbids inline scripts.

import { mountChart } from "./chart.js";

Object.assign(globalThis, { mountChart });

const notice = document.getElementById("starting");
try {
  /** @type {{ default: () => Promise<unknown> }} */
  const app = await import(new URL("asktab-app.js", import.meta.url).href);
  await app.default();
  notice?.remove();
} catch (error) {
  notice?.replaceChildren(`Asktab could not start (${String(error)}). Reload the page, or try a newer browser.`);
}
