// Starts both engines, loads the same files into each, and puts the same queries to them.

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
      addEventListener("change", ({ target }) => resolve(/** @type {HTMLInputElement} */ (target).files?.[0]), { capture: true });
    });
    const start = performance.now();
    let [last, stall] = [start, 0];
    const tick = () => ([stall, last] = [Math.max(stall, performance.now() - last), performance.now()]);
    const ticking = setInterval(tick, 5);
    await Reflect.get(globalThis, "loaded")(file);
    clearInterval(ticking);
    return { ms: performance.now() - start, stall, startMs: Number(Reflect.get(globalThis, "readyAt")) };
  });
  await page.getByTestId("files").setInputFiles(path);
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
export function assertSame(ours, theirs, name) {
  assert.equal(ours.length, theirs.length, name);
  const wanted = theirs.flat();
  ours.flat().forEach((cell, index) => {
    // DuckDB gives a date as milliseconds.
    const own = typeof cell === "string" && typeof wanted[index] === "number" ? Date.parse(cell.includes("T") ? `${cell}Z` : cell) : cell;
    const close = typeof own === "number" && wanted[index] !== null && Math.abs(own - Number(wanted[index])) <= (own === cell ? 1e-9 * Math.abs(own) : 0);
    assert.ok(close || cell === wanted[index], `${name}: ${cell} is not ${wanted[index]}`);
  });
}

/** @param {number[][]} times Asktab's, and DuckDB's */
export function compared(times) {
  const [ours, theirs] = times.map(median);
  return { asktab_ms: rounded(ours, 1), duckdb_ms: rounded(theirs, 1), ratio: rounded(ours / theirs, 2) };
}

/** @param {number[]} values */
export const geometricMean = (values) => values.reduce((product, value) => product * value) ** (1 / values.length);

/** The last file has the `rows`. @param {string[]} paths @param {number} rows @param {Record<string, string>} queries @param {number} rounds of loading */
export async function race(paths, rows, queries, rounds) {
  /** @type {Page[]} */
  const pages = [];
  /** @type {Awaited<ReturnType<typeof load>>[][]} */
  const loads = [[], []];
  for (let round = 0; round < rounds; round++) {
    await Promise.all(pages.splice(0).map((page) => page.context().close()));
    for (const [side, contender] of [asktab, duckdb].entries()) {
      pages.push(await freshPage(contender));
      const each = [];
      for (const path of paths) each.push(await load(pages[side], path));
      loads[side].push(each.reduce((sum, it) => ({ ...sum, ms: sum.ms + it.ms, peak: sum.peak + it.peak, stall: Math.max(sum.stall, it.stall) })));
      assert.deepEqual((await run(pages[side], `SELECT count(*) FROM ${basename(paths[paths.length - 1], ".csv")}`)).rows, [[rows]]);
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
  const [bytes, ratios] = [paths.reduce((sum, path) => sum + statSync(path).size, 0), Object.values(timed).map(({ ratio }) => ratio)];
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
