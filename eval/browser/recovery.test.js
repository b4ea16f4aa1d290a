import assert from "node:assert/strict";
import { test } from "node:test";

import { csv, open, rowsInView } from "./support/page.js";

const NUMBERS = csv("t.csv", `n,label\n${Array.from({ length: 2000 }, (_, n) => `${n + 1},x${n % 2}`).join("\n")}\n`);
const TOTAL = [[String((2000 * 2001) / 2)]];

test("a bad file gets a message that names the cause, and other tables carry on", async (t) => {
  const { id, add, ask } = await open(t);
  await add(NUMBERS);
  const png = Buffer.from("89504e470d0a1a0a0000000d49484452000000010000000108060000", "hex");
  await id("files").setInputFiles([csv("nothing.csv", ""), csv("photo.csv", png)]);
  await id("problem").nth(1).waitFor();
  const problems = (await id("problem").allInnerTexts()).sort();
  assert.match(problems[0], /nothing\.csv.*empty/i);
  assert.match(problems[1], /photo\.csv.*(image|picture)/i);
  assert.equal(await id("table").count(), 1);
  assert.deepEqual(await rowsInView(await ask("SELECT sum(n) FROM t")), TOTAL);
});

test("edited SQL goes through the guard, and a failure keeps the text for mending", async (t) => {
  const { add, ask, nextAnswer } = await open(t);
  await add(NUMBERS);
  let answer = await ask("SELECT sum(n) FROM t");
  const run = async (sql) => {
    await answer.getByTestId("edit-sql").click();
    await answer.getByTestId("sql-editor").fill(sql);
    answer = await nextAnswer(() => answer.getByTestId("run-sql").click());
    return answer.innerText();
  };
  assert.match(await run("DROP TABLE t"), /Only a query that reads[^]*DROP TABLE t/);
  assert.match(await run("SELECT lable FROM t"), /no column named "lable".*"label"/);
  assert.match(await run("SELECT repeat('x', 1000000000) FROM t"), /too large/);
  await run("SELECT 7 / 2, 1 / 0, max(N), current_date > DATE '2020-01-01' FROM T");
  assert.deepEqual(await rowsInView(answer), [["3.5", "", "2000", "true"]]);
});

test("the largest queries that the guard allows fit the worker's stack", async (t) => {
  const { add, ask, nextAnswer } = await open(t);
  await add(NUMBERS);
  const first = await ask("SELECT sum(n) FROM t");
  const range = (count) => Array.from({ length: count }, (_, index) => index + 1);
  const joins = range(31).map((i) => `JOIN t t${i} ON t${i}.n = t${i - 1}.n`);
  const chain = range(46).map((i) => `c${i} AS (SELECT n + 1 AS n FROM c${i - 1} WHERE n > 0)`);
  const cases = [
    [`SELECT count(*) FROM t WHERE ${range(198).map((i) => `n * 2 = ${2 * i}`).join(" OR ")}`, 198],
    [`SELECT max(${range(198).map(() => "n").join(" + ")}) FROM t`, 198 * 2000],
    [`SELECT count(*) FROM (${range(101).map((i) => `SELECT n FROM t WHERE n = ${i}`).join(" UNION ")})`, 101],
    [`SELECT count(*) FROM t t0 ${joins.join(" ")}`, 2000],
    [`WITH c0 AS (SELECT n FROM t), ${chain.join(", ")} SELECT min(n) FROM c46`, 47],
    [`SELECT max(${"abs(".repeat(46)}n${")".repeat(46)}) FROM t`, 2000],
  ];
  for (const [sql, expected] of cases) {
    await first.getByTestId("edit-sql").click();
    await first.getByTestId("sql-editor").fill(sql);
    const answer = await nextAnswer(() => first.getByTestId("run-sql").click());
    assert.deepEqual(await rowsInView(answer), [[String(expected)]], (await answer.innerText()).slice(0, 300));
  }
});

test("Cancel stops a query that would run for long, and the tables are back", async (t) => {
  const { page, id, add, ask, type, nextAnswer } = await open(t);
  await add(NUMBERS);
  const long = await ask("SELECT a.n * 10 + b.n AS x FROM t a, t b WHERE b.n < 10 ORDER BY x");
  const ended = new Promise((resolve) => page.workers()[0].on("close", resolve));
  const cancelled = await nextAnswer(async () => {
    await type(
      "SELECT sum(a.n * b.n * c.n * d.n) FROM t a JOIN t b USING (label) JOIN t c USING (label) JOIN t d USING (label)",
    );
    await id("working").getByText("Running the query").waitFor();
    await id("cancel").click();
  });
  assert.match(await cancelled.innerText(), /Cancelled/);
  await ended;
  assert.deepEqual(await rowsInView(await ask("SELECT sum(n) FROM t")), TOTAL);

  // The new worker's first long result has the number that the old one's had.
  await ask("SELECT -a.n FROM t a, t b WHERE b.n < 10");
  await long.getByTestId("answer-rows").evaluate((rows) => rows.scrollTo(0, rows.scrollHeight));
  await long.locator('td[title="20009"]').waitFor();
});

test("after the worker crashes, the tables are back by themselves", async (t) => {
  const { page, add, ask } = await open(t);
  await add(NUMBERS);
  await page.workers()[0].evaluate(() => {
    self.onmessage = () => {
      throw new WebAssembly.RuntimeError("unreachable");
    };
  });
  const replaced = page.waitForEvent("worker");
  await ask("SELECT count(*) FROM t");
  await replaced;
  assert.deepEqual(await rowsInView(await ask("SELECT sum(n) FROM t")), TOTAL);
});
