// What is too large is refused in words, and what is long stays light.

import assert from "node:assert/strict";
import { test } from "node:test";

import { chartOption, csv, open, rowsInView } from "./support/page.js";

const lines = (count, line) => Array.from({ length: count }, (_, at) => line(at)).join("\n");
const NUMBERS = csv("t.csv", `n,label\n${lines(50_000, (n) => `${n},x${n % 2}`)}\n`);

test("a query that would exhaust memory ends in a message, and the worker lives on", async (t) => {
  const { page, add, ask } = await open(t);
  await add(NUMBERS);
  const [worker] = page.workers();
  const doubled = (step) => Array(40).fill().reduce((inner) => `SELECT ${step} AS s FROM (${inner})`, "SELECT label || n AS s FROM t");
  const pairs = "FROM t a JOIN t b USING (label)";
  const cases = [
    ["SELECT count(*) FROM t a, t b WHERE a.n + b.n = 7", /pairs each of 50000 rows/],
    [`SELECT a.n, b.n ${pairs}`, /result is too large/],
    [`SELECT a.n, b.n, a.n * 1.5, b.n * 1.5 ${pairs} ORDER BY a.n - b.n`, /more than the 1024 MiB/],
    [`SELECT count(DISTINCT repeat('x', 2000) || a.n || '-' || b.n) ${pairs}`, /more than the 1024 MiB/],
    [`SELECT length(string_agg(repeat('x', 2000) || a.n, ',')) ${pairs}`, /more than the 1024 MiB/],
    [`SELECT median(a.n * 1.5 + b.n) ${pairs}`, /more than the 1024 MiB/],
    [`SELECT max(length(s)) FROM (${doubled("s || s")})`, /text that is too large/],
    [`SELECT max(length(s)) FROM (${doubled("concat(s, s)")})`, /text that is too large/],
    ["SELECT n, repeat('x', 50000000) FROM t", /text that is too large/],
  ];
  for (const [sql, message] of cases) assert.match(await (await ask(sql)).innerText(), message);
  assert.deepEqual(await rowsInView(await ask("SELECT count(*) FROM t")), [["50000"]]);
  assert.deepEqual(page.workers(), [worker]);
});

test("a long conversation keeps few charts drawn, and draws one again when it is in sight", async (t) => {
  const { page, add, ask } = await open(t);
  await add(csv("t.csv", "City,Revenue\nOral,5\nTaraz,30\n"));
  const answers = [];
  while (answers.length < 16) answers.push(await ask("revenue by city"));
  await chartOption(answers.at(-1));
  await answers[0].locator("canvas").waitFor({ state: "detached" });
  assert.equal(await page.locator(".canvas:has(canvas)").count(), 12);
  await answers[0].scrollIntoViewIfNeeded();
  assert.deepEqual((await chartOption(answers[0])).labels, ["Oral", "Taraz"]);
});
