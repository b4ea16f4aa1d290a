// The browser and the served site, which every measure shares.

import { readFileSync, writeFileSync } from "node:fs";

import { launch } from "../browser/support/chromium.js";
import { WITH_PARSER, serveSite } from "../browser/support/servers.js";
import { duckdbFiles } from "./engines.js";

export const FOLDER = process.env.ASKTAB_SITE ?? "dist";
export const browser = await launch();
/** @param {object} files */
const serve = (files) => serveSite({ after: (close) => browser.on("disconnected", close) }, files, FOLDER);
/** The parser's weights arrive once, and would disturb whichever measure they overlapped. */
export const site = await serve(await duckdbFiles());
export const siteWithParser = await serve(WITH_PARSER);

/** @param {number[]} values */
export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
/** @param {number} value @param {number} places */
export const rounded = (value, places = 0) => Number(value.toFixed(places));

async function renderers() {
  const session = await browser.newBrowserCDPSession();
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  await session.detach();
  return processInfo.filter(({ type }) => type === "renderer").map(({ id }) => id);
}

/** A page with nothing cached, in a process of its own.
 * @param {import("./engines.js").Contender} [contender] started in it */
export async function freshPage(contender, address = site) {
  const page = await (await browser.newContext({ serviceWorkers: "block", locale: "en-US" })).newPage();
  page.setDefaultTimeout(600_000);
  await contender?.start(page, address);
  return page;
}

/** @param {number} id @param {string} field */
const bytesOf = (id, field) => 1024 * Number(readFileSync(`/proc/${id}/status`, "utf8").match(`${field}:\\s*(\\d+)`)?.[1]);

/** Gives a function that tells by how many bytes a tab's resident memory has peaked above its present
 * size, for the tab that grew most. Only Linux tells; elsewhere it gives NaN. */
export async function watchMemory() {
  if (process.platform !== "linux") return () => NaN;
  const growths = (await renderers()).map((id) => {
    // This resets the process's high-water mark.
    writeFileSync(`/proc/${id}/clear_refs`, "5");
    const before = bytesOf(id, "VmRSS");
    return () => bytesOf(id, "VmHWM") - before;
  });
  return () => Math.max(...growths.map((growth) => growth()));
}
