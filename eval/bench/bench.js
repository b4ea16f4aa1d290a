// Times the built site beside DuckDB-WASM, in one Chromium, on one file: `cargo xtask bench`.

import assert from "node:assert/strict";
import { statSync } from "node:fs";

import { launch } from "../browser/support/chromium.js";
import { serveSite } from "../browser/support/servers.js";
import { QUERIES, ROWS, writeSales } from "./data.js";
import { asktab, duckdb, duckdbFiles } from "./engines.js";
import { timeResolver } from "./resolver.js";
import { timeWhy } from "./why.js";

const FILE = "target/sales.csv";
const [LOADS, RUNS] = [5, 7];

/** @param {number[]} values */
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Loads the file in a fresh page. Gives the time, and the longest stall of the page meanwhile.
 * @param {import("playwright-core").Page} page */
async function load(page) {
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
    return { ms: performance.now() - start, stall };
  });
  await page.locator("input[type=file]").setInputFiles(FILE);
  return timing;
}

/** @param {import("playwright-core").Page} page @param {string} sql */
function run(page, sql) {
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

writeSales(FILE);
/** @type {(() => unknown)[]} */
const cleanups = [];
const browser = await launch();
try {
  const folder = process.env.ASKTAB_SITE ?? "dist";
  const site = await serveSite({ after: (cleanup) => cleanups.push(cleanup) }, await duckdbFiles(), folder);
  const sides = [asktab, duckdb].map((engine) => ({ engine, loads: [], stalls: [] }));
  /** @type {import("playwright-core").Page[]} */
  const pages = [];
  for (let round = 0; round < LOADS; round++) {
    for (const [index, { engine, loads, stalls }] of sides.entries()) {
      await pages[index]?.context().close();
      pages[index] = await (await browser.newContext({ serviceWorkers: "block" })).newPage();
      await engine.start(pages[index], site);
      const { ms, stall } = await load(pages[index]);
      assert.deepEqual((await run(pages[index], "SELECT count(*) FROM sales")).rows, [[ROWS]]);
      loads.push(ms);
      stalls.push(stall);
    }
  }
  /** @param {number[]} times */
  const compared = ([ours, theirs]) => ({ asktab_ms: +ours.toFixed(1), duckdb_ms: +theirs.toFixed(1), ratio: +(ours / theirs).toFixed(2) });
  const loading = compared(sides.map(({ loads }) => median(loads)));
  /** @type {Record<string, typeof loading>} */
  const queries = {};
  for (const [name, sql] of Object.entries(QUERIES)) {
    /** @type {number[][]} */
    const times = [[], []];
    for (let round = 0; round < RUNS; round++) {
      const [ours, theirs] = [await run(pages[0], sql), await run(pages[1], sql)];
      assertSame(ours.rows, theirs.rows, name);
      [ours, theirs].forEach(({ ms }, index) => times[index].push(ms));
    }
    queries[name] = compared(times.map(median));
  }
  await Promise.all(pages.map((page) => page.context().close()));
  const asked = await (await browser.newContext({ serviceWorkers: "block" })).newPage();
  await asktab.start(asked, site);
  const resolving = await timeResolver(asked, RUNS);
  await asked.context().close();
  writeSales(FILE, 0.1);
  const puzzled = await (await browser.newContext({ serviceWorkers: "block" })).newPage();
  await asktab.start(puzzled, site);
  const why = await timeWhy(puzzled, FILE, LOADS);
  const ratios = Object.values(queries).map(({ ratio }) => ratio);
  const summary = {
    browser: browser.version(),
    file_mb: Math.round(statSync(FILE).size / 1e6),
    load_ratio: loading.ratio,
    longest_stall_ms: Math.round(Math.max(...sides[0].stalls)),
    query_ratio: +(ratios.reduce((product, ratio) => product * ratio) ** (1 / ratios.length)).toFixed(2),
    worst_query_ratio: Math.max(...ratios),
    resolve_ms: median(resolving),
    // The first question also indexes the table's values.
    first_resolve_ms: resolving[0],
    worst_resolve_ms: Math.max(...resolving.slice(1)),
    why_ms: median(why),
    worst_why_ms: Math.max(...why),
  };
  console.table({ load: loading, ...queries });
  console.log(process.argv.includes("--json") ? JSON.stringify({ ...summary, load: loading, queries }) : summary);
} finally {
  await browser.close();
  cleanups.forEach((cleanup) => cleanup());
}
