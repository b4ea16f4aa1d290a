// Starts both engines, loads one file into each, and puts the same queries to them.

import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { basename } from "node:path";

import { asktab, duckdb } from "./engines.js";
import { freshPage, median, rounded, watchMemory } from "./stage.js";

/** @typedef {import("playwright-core").Page} Page */

/** Time for a browser to finish compiling and fetching, as it has while a person picks a file. */
const SETTLING_MS = 1_500;
const RUNS = 7;

/** Gives the time, the longest stall of the page meanwhile, and the rise in memory.
 * @param {Page} page @param {string} path */
export async function load(page, path) {
  await page.waitForTimeout(SETTLING_MS);
  const peak = await watchMemory();
  const timing = page.evaluate(async () => {
    /** @type {File | undefined} */
    const file = await new Promise((resolve) => {
      const take = () => resolve(document.querySelector("input")?.files?.[0]);
      addEventListener("change", take, { capture: true });
    });
    const start = performance.now();
    let [last, stall] = [start, 0];
    const tick = () => ([stall, last] = [Math.max(stall, performance.now() - last), performance.now()]);
    const ticking = setInterval(tick, 5);
    await Reflect.get(globalThis, "loaded")(file);
    clearInterval(ticking);
    return { ms: performance.now() - start, stall, startMs: Number(Reflect.get(globalThis, "readyAt")) };
  });
  await page.locator("input[type=file]").setInputFiles(path);
  return { ...(await timing), peak: peak() };
}

/** @param {Page} page @param {string} sql */
export function run(page, sql) {
  return page.evaluate(async (sql) => {
    const start = performance.now();
    /** @type {(string | number)[][]} */
    const rows = await Reflect.get(globalThis, "query")(sql);
    return { ms: performance.now() - start, rows };
  }, sql);
}

/** @param {(string | number)[][]} ours @param {(string | number)[][]} theirs @param {string} name */
function assertSame(ours, theirs, name) {
  assert.equal(ours.length, theirs.length, name);
  const wanted = theirs.flat();
  ours.flat().forEach((cell, index) => {
    const close = typeof cell === "number" && Math.abs(cell - Number(wanted[index])) <= 1e-9 * Math.abs(cell);
    assert.ok(close || cell === wanted[index], `${name}: ${cell} is not ${wanted[index]}`);
  });
}

/** @param {number[][]} times Asktab's, and DuckDB's */
function compared(times) {
  const [ours, theirs] = times.map(median);
  return { asktab_ms: rounded(ours, 1), duckdb_ms: rounded(theirs, 1), ratio: rounded(ours / theirs, 2) };
}

/** @param {number[]} values */
export const geometricMean = (values) => values.reduce((product, value) => product * value) ** (1 / values.length);

/** @param {string} path @param {number} rows @param {Record<string, string>} queries @param {number} rounds of loading */
export async function race(path, rows, queries, rounds) {
  /** @type {Page[]} */
  const pages = [];
  /** @type {Awaited<ReturnType<typeof load>>[][]} */
  const loads = [[], []];
  for (let round = 0; round < rounds; round++) {
    await Promise.all(pages.splice(0).map((page) => page.context().close()));
    for (const [side, contender] of [asktab, duckdb].entries()) {
      pages.push(await freshPage(contender));
      loads[side].push(await load(pages[side], path));
      assert.deepEqual((await run(pages[side], `SELECT count(*) FROM ${basename(path, ".csv")}`)).rows, [[rows]]);
      await pages[side].waitForTimeout(SETTLING_MS);
    }
  }
  /** @type {Record<string, ReturnType<typeof compared>>} */
  const timed = {};
  for (const [name, sql] of Object.entries(queries)) {
    /** @type {number[][]} */
    const times = [[], []];
    for (let round = 0; round < RUNS; round++) {
      const [ours, theirs] = [await run(pages[0], sql), await run(pages[1], sql)];
      assertSame(ours.rows, theirs.rows, name);
      [ours, theirs].forEach(({ ms }, side) => times[side].push(ms));
    }
    timed[name] = compared(times);
  }
  await Promise.all(pages.map((page) => page.context().close()));
  /** @param {keyof (typeof loads)[0][0]} field */
  const both = (field) => loads.map((side) => side.map((it) => it[field]));
  const [bytes, ratios] = [statSync(path).size, Object.values(timed).map(({ ratio }) => ratio)];
  const [asktab_mb, duckdb_mb] = both("peak").map((peaks) => rounded(median(peaks) / 1e6));
  return {
    file_mb: rounded(bytes / 1e6),
    start: compared(both("startMs")),
    load: compared(both("ms")),
    longest_stall_ms: rounded(Math.max(...both("stall")[0])),
    peak_memory: { asktab_mb, duckdb_mb, times_the_file: rounded((asktab_mb * 1e6) / bytes, 2) },
    query_ratio: rounded(geometricMean(ratios), 2),
    worst_query_ratio: Math.max(...ratios),
    queries: timed,
  };
}
