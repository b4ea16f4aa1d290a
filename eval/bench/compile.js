// Writes the SQL that the compiler gives for each shape's queries: `node eval/bench/compile.js PROGRAM`.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { SHAPES } from "./shapes.js";

const ROWS = 20_000;
const [program, folder] = [process.argv[2] ?? "asktab", mkdtempSync(join(tmpdir(), "asktab-"))];
const compiled = Object.entries(SHAPES).map(([shape, { tables, write, queries }]) => {
  const paths = tables.map((name) => join(folder, `${name}.csv`));
  write(paths, ROWS);
  /** @param {string} query */
  const sqlOf = (query) => JSON.parse(execFileSync(program, ["query", ...paths, "-q", query, "--json"], { encoding: "utf8" })).sql;
  return [shape, Object.fromEntries(Object.entries(queries).map(([name, query]) => [name, sqlOf(query).replace(/\n */g, " ")]))];
});
rmSync(folder, { recursive: true });
writeFileSync(new URL("compiled.json", import.meta.url), `${JSON.stringify(Object.fromEntries(compiled), null, 2)}\n`);
