// Measures `asktab serve` on a wide schema, and the program on a CSV file that no tab could hold.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { appendFileSync, readFileSync, statSync } from "node:fs";
import { json } from "node:stream/consumers";

import { startCompanion, startDatabase } from "../browser/support/companion.js";
import { writeSales } from "./data.js";
import { freshPage, median, rounded } from "./stage.js";

const PROGRAM = process.env.ASKTAB_PROGRAM ?? "asktab";
const [TABLES, ROUNDS, BULK_BYTES, BLOCK_ROWS] = [200, 3, 5e9, 1_000_000];

/** Tables of 12 columns and 1,000 rows, each with a foreign key to the one before. */
function schema() {
  const rows = Array.from({ length: 1_000 }, (_, at) => `(${at}, ${at}, '2025-01-${10 + (at % 20)}', 'kind ${at % 7}', ${Array(8).fill(at % 10)})`);
  const table = (/** @type {unknown} */ _, /** @type {number} */ nth) => {
    const name = nth ? `ledger_${nth}` : "payments";
    const figures = Array.from({ length: 8 }, (_, at) => `${nth + at ? `figure_${nth}_${at}` : "amount"} decimal(9, 2)`);
    const key = nth > 1 ? `, FOREIGN KEY (parent) REFERENCES ledger_${nth - 1} (id)` : "";
    return `CREATE TABLE ${name} (id int PRIMARY KEY, parent int, day date, kind varchar(20), ${figures}${key}); INSERT INTO ${name} VALUES ${rows};`;
  };
  return Array.from({ length: TABLES }, table).join("\n");
}

/** From the program's start until the page lists every table, and until its first answer.
 * @param {string} site */
export async function timeSchema(site) {
  /** @type {(() => unknown)[]} */
  const ends = [];
  const [owner, figures] = [{ after: ends.push.bind(ends) }, {}];
  try {
    for (const kind of /** @type {const} */ (["mysql", "postgresql"])) {
      const [{ url, execute }, ready, answered] = [await startDatabase(owner, kind), [], []];
      execute(schema());
      while (ready.length < ROUNDS) {
        const [page, start] = [await freshPage(), performance.now()];
        await page.goto((await startCompanion(owner, PROGRAM, ["--site", site, "--database", url])).url);
        await page.getByTestId("table").nth(TABLES - 1).waitFor();
        ready.push(performance.now() - start);
        await page.getByTestId("question").fill("total amount");
        await page.getByTestId("question").press("Enter");
        assert.match(await page.getByTestId("answer").innerText(), /4,500/);
        answered.push(performance.now() - start);
        await page.context().close();
      }
      Object.assign(figures, { [kind]: { ready_ms: rounded(median(ready)), first_answer_ms: rounded(median(answered)) } });
    }
  } finally {
    for (const end of ends.reverse()) await end();
  }
  return figures;
}

/** Runs the program. Only Linux tells its peak of resident memory; elsewhere that is NaN.
 * @param {string[]} words */
async function measured(words) {
  const [child, start] = [spawn(PROGRAM, [...words, "--json"], { stdio: ["ignore", "pipe", "inherit"] }), performance.now()];
  let peak = NaN;
  const watch = setInterval(() => {
    const status = process.platform === "linux" && child.exitCode === null ? readFileSync(`/proc/${child.pid}/status`, "utf8") : "";
    peak = 1024 * Number(status.match(/VmHWM:\s*(\d+)/)?.[1]) || peak;
  }, 20);
  const { rows, text } = /** @type {{ rows: any[][], text: string }} */ (await json(child.stdout).finally(() => clearInterval(watch)));
  assert.ok(rows.length, text);
  return { rows, figures: { seconds: rounded((performance.now() - start) / 1e3), peak_mb: rounded(peak / 1e6) } };
}

/** The file is a million sales lines again and again, with other receipts each time.
 * @param {string} path */
export async function measureBulk(path) {
  writeSales(path, BLOCK_ROWS);
  const text = readFileSync(path, "utf8");
  const [block, cents] = [text.slice(text.indexOf("\n") + 1), new Map()];
  for (const cells of block.trim().split("\n").map((line) => line.split(","))) cents.set(cells[2], (cents.get(cells[2]) ?? 0) + Math.round(100 * Number(cells[9])));
  let copies = 1;
  while (statSync(path).size < BULK_BYTES) appendFileSync(path, block.replaceAll(",R-", `,R${copies++}-`));

  const question = await measured(["ask", path, "-q", "total revenue by city"]);
  assert.deepEqual(new Map(question.rows.map(([city, total]) => [city, Math.round((100 * total) / copies)])), cents);
  const spilled = await measured(["sql", path, "-q", "SELECT count(*) FROM (SELECT receipt, sum(revenue) AS total FROM sales GROUP BY 1) WHERE total > 0"]);
  assert.deepEqual(spilled.rows, [[copies * Math.ceil(BLOCK_ROWS / 3)]]);
  return { file_gb: rounded(statSync(path).size / 1e9, 2), rows: copies * BLOCK_ROWS, question: question.figures, by_receipt: spilled.figures };
}
