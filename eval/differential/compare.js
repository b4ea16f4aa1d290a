// Puts the same random queries to the built site's engine and to DuckDB.

import assert from "node:assert/strict";

import { startDuckdb } from "./duckdb.js";
import { spellings } from "./expressions.js";
import { randomQuery } from "./queries.js";
import { Random } from "./random.js";
import { CASTS, NAMES, randomRows } from "./tables.js";

export const QUERIES_IN_ROUND = 100;
const MOST_ROWS = 200;
/** The last is more than one batch of rows. */
const SIZES = [0, 1, 2, 7, 7, 30, 30, 30, 30, 30, 120, 120, 120, 120, 120, 120, 400, 400, 400, 8_500];

/** @param {(string | null)[][]} rows */
const toCsv = (rows) => [NAMES, ...rows].map((row) => `${row.map((cell) => (cell ? `"${cell.replaceAll('"', '""')}"` : ""))}\n`).join("");

/** @param {unknown} ours @param {unknown} theirs */
function isSame(ours, theirs) {
  if (Array.isArray(ours) && Array.isArray(theirs)) return ours.length === theirs.length && ours.every((it, at) => isSame(it, theirs[at]));
  if (typeof ours !== "number" || typeof theirs !== "number") return ours === theirs;
  const areWhole = Number.isSafeInteger(ours) && Number.isSafeInteger(theirs);
  return areWhole ? ours === theirs : Math.abs(ours - theirs) <= 1e-9 * Math.max(Math.abs(theirs), 1);
}

/** Runs in the page. */
async function runAll({ files, names, casts, queries }) {
  const { send } = globalThis;
  const options = { header: { Line: 1 }, separator: ",", types: { ...names.map(() => "text") }, corrections: [] };
  for (const [table, csv] of Object.entries(files)) {
    const read = await send({ Load: { table: "file", parts: [{ label: table, options }] } }, new Blob([csv]));
    const cast = await send({ Derive: { table, sql: `SELECT ${casts} FROM file`, units: names.map(() => null) } });
    if (read.Err ?? cast.Err) throw new Error((read.Err ?? cast.Err).message);
  }
  const outcomes = [];
  for (const sql of queries) {
    const { Ok, Err } = await send({ Run: { sql, parameters: [] } });
    if (Err?.kind === "crashed") throw new Error(`${sql}: ${Err.message}`);
    outcomes.push({ rows: Ok?.Result.head, error: Err?.message });
  }
  return JSON.stringify(outcomes);
}

/** Which of two engines meets a whole number that is too large depends on the order of their work. */
function verdict(ours, theirs) {
  if (/too large/.test(ours.error) || /Overflow/.test(theirs.error)) return "overflowed";
  if (ours.error || theirs.error) return ours.error ? "failed" : "unchecked";
  return isSame(ours.rows, theirs.rows) ? "agreed" : "differed";
}

/** Gives each query's verdict, with both outcomes. A round has its own tables, and is its own seed.
 * @param {import("playwright-core").Page} page opened with `openTapped`
 * @param {number[]} rounds */
export async function* compare(page, rounds) {
  const duckdb = await startDuckdb();
  for (const round of rounds) {
    const random = new Random(round);
    const sizes = { t: SIZES[round % SIZES.length], u: random.pick([0, 1, 6, 12, 12, 12]) };
    const files = Object.fromEntries(Object.entries(sizes).map(([name, size]) => [name, toCsv(randomRows(random, size))]));
    const queries = Array.from({ length: QUERIES_IN_ROUND }, () => spellings(randomQuery(random, MOST_ROWS)));
    const running = page.evaluate(runAll, { files, names: NAMES, casts: CASTS, queries: queries.map(([ours]) => ours) });
    // The request must leave before DuckDB holds this thread.
    await new Promise((resolve) => setTimeout(resolve, 20));
    Object.entries(files).forEach((file) => duckdb.load(...file));
    assert.deepEqual(duckdb.run("SELECT count(*) FROM t").rows, [[sizes.t]]);
    const expected = queries.map(([, theirs]) => duckdb.run(theirs));
    for (const [at, ours] of JSON.parse(await running).entries()) {
      const theirs = expected[at];
      const row = Math.max(0, ours.rows?.findIndex((row, at) => !isSame(row, theirs.rows?.[at])) ?? 0);
      const shown = ({ rows, error }) => error ?? { rows: rows.length, [`row ${row}`]: rows[row] };
      yield { verdict: verdict(ours, theirs), round, sql: queries[at][0], asktab: shown(ours), duckdb: shown(theirs) };
    }
  }
}
