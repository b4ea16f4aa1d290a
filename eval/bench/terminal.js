// Races the program with DuckDB's own, from the start of each until its answer.

import { execFileSync } from "node:child_process";
import { basename } from "node:path";

import { assertSame, compared } from "./race.js";

export const PROGRAM = process.env.ASKTAB_PROGRAM ?? "asktab";
const RUNS = 3;

/** @param {string} program @param {string[]} words */
function timed(program, words) {
  const start = performance.now();
  const output = execFileSync(program, words, { encoding: "utf8" });
  return { ms: performance.now() - start, output };
}

/** @param {string} path @param {string} table @param {string} sql @param {boolean} isInPlace */
function raceFile(path, table, sql, isInPlace) {
  /** @type {number[][]} */
  const times = [[], []];
  while (times[0].length < RUNS) {
    const ours = timed(PROGRAM, ["sql", path, "-q", sql, "--json", ...(isInPlace ? ["--in-place"] : [])]);
    const theirs = timed("duckdb", ["-json", "-c", `CREATE ${isInPlace ? "VIEW" : "TABLE"} ${table} AS FROM '${path}'; ${sql}`]);
    // It writes a sum of whole numbers as text.
    const rows = JSON.parse(theirs.output).map((/** @type {object} */ row) => Object.values(row).map((it) => (/^\d+$/.test(it) ? Number(it) : it)));
    assertSame(JSON.parse(ours.output).rows, rows, path);
    [ours, theirs].forEach(({ ms }, side) => times[side].push(ms));
  }
  return compared(times);
}

/** @param {string[][]} cases each a CSV file and a query */
export function raceTerminal(cases) {
  /** @type {Record<string, ReturnType<typeof compared>>} */
  const figures = {};
  for (const [csv, sql] of cases) {
    const table = basename(csv, ".csv");
    for (const format of ["csv", "parquet", "json"]) {
      const path = csv.replace(/csv$/, format);
      if (path !== csv) timed("duckdb", ["-c", `COPY (FROM '${csv}') TO '${path}'`]);
      figures[basename(path)] = raceFile(path, table, sql, false);
      if (format !== "json") figures[`${basename(path)} in place`] = raceFile(path, table, sql, true);
    }
  }
  return figures;
}
