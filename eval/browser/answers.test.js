import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { RUSSIAN_SALES, SALES, chartOption, csv, open, readSample, rowsInView, totals } from "./support/page.js";

test("a dropped file answers in English and Russian, and nothing goes to another origin", async (t) => {
  const { page, id, ask, foreignRequests } = await open(t);
  await id("files").waitFor({ state: "attached" });
  const dataTransfer = await page.evaluateHandle((content) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([content], "sales.csv"));
    return transfer;
  }, readFileSync(SALES, "utf8"));
  await page.dispatchEvent("main", "drop", { dataTransfer });
  const sales = readSample(SALES);
  assert.match(await id("table").innerText(), new RegExp(`sales\\s+${sales.length.toLocaleString("en-US")} rows`));

  const monthly = await ask("revenue by month");
  const months = [...totals(sales, (row) => row.Date.slice(0, 7), "Revenue")].sort();
  assert.equal(months.length, 24);
  assert.deepEqual(await chartOption(monthly), {
    labels: months.map(([month]) => month),
    series: [{ type: "line", data: months.map(([, revenue]) => revenue) }],
  });
  assert.deepEqual(await rowsInView(monthly), months.slice(0, 10).map((row) => row.map(String)));
  assert.match(await monthly.getByTestId("answer-sql").innerText(), /sum\("sales"\."Revenue"\)[^]*GROUP BY/);

  const leader = await ask("какой магазин лидирует по выручке");
  const stores = [...totals(sales, (row) => row.Store, "Revenue")].sort((a, b) => b[1] - a[1]);
  assert.deepEqual(await rowsInView(leader), [stores[0].map(String)]);
  assert.match(await leader.locator(".sentence").innerText(), /[а-я]/);
  assert.deepEqual((await chartOption(leader)).labels, stores.map(([store]) => store));
  assert.match(await leader.getByTestId("answer-sql").innerText(), /"Store"/);

  assert.deepEqual(foreignRequests(), []);
});

test("the sample opens in one click, and follow-ups build on the answer before", async (t) => {
  const { id, ask } = await open(t);
  await id("sample-ru").click();
  const sales = readSample(RUSSIAN_SALES).filter((row) => row.Город === "Караганда");
  const total = totals(sales, () => "all", "Выручка").get("all");

  const figure = await ask("выручка в Караганде");
  assert.match(await figure.getByTestId("answer-chart").innerText(), new RegExp(total.toLocaleString("en-US")));
  const split = await ask("а по категориям?");
  const categories = [...totals(sales, (row) => row.Категория, "Выручка")].map((row) => row.map(String));
  assert.deepEqual((await rowsInView(split)).sort(), categories.sort());
  assert.equal((await chartOption(await ask("as a pie"))).series[0].type, "pie");
});

test("the question box completes a value, by keyboard alone", async (t) => {
  const { page, id, add } = await open(t);
  await add(SALES);
  await page.keyboard.type("revenue in Karag");
  await page.getByRole("option", { name: /Karaganda/ }).waitFor();
  await page.keyboard.press("Tab");
  assert.equal(await id("question").inputValue(), "revenue in Karaganda ");
  assert.equal(await page.locator(".marks .value", { hasText: "Karaganda" }).innerText(), "Karaganda");
});

test("a question that is not understood is declined, with no figure", async (t) => {
  const { add, ask } = await open(t);
  await add(SALES);
  const answer = await ask("revenue on rainy days");
  assert.equal(await answer.getAttribute("data-status"), "declined");
  assert.match(await answer.innerText(), /rainy/);
  assert.equal(await answer.getByTestId("answer-sql").count(), 0);
});

test("several files make several tables, and cells that look like markup stay text", async (t) => {
  const { page, add, ask } = await open(t);
  const markup = "<img src=x onerror=alert(1)>";
  await add(
    csv("orders.csv", "customer_id,amount\n1,10\n1,5\n2,7\n"),
    csv("customers.csv", `id,<b>name</b>\n1,${markup}\n2,#*#*#*#alert(1)\n`),
  );
  const answer = await ask(
    'SELECT "<b>name</b>", sum(amount) FROM orders JOIN customers ON id = customer_id GROUP BY 1 ORDER BY 2',
  );
  assert.deepEqual(await rowsInView(answer), [["#*#*#*#alert(1)", "7"], [markup, "15"]]);
  assert.deepEqual((await chartOption(answer)).labels, ["#*#*#*#alert(1)", markup]);
  await answer.locator("canvas").first().hover();
  assert.equal(await page.locator(".workspace img, .workspace b").count(), 0);
});

test("a result of a million rows scrolls to any row, and holds only those in view", async (t) => {
  const { id, add, ask } = await open(t);
  await add(csv("n.csv", `n,label\n${Array.from({ length: 1000 }, (_, n) => `${n},x${n}`).join("\n")}\n`));
  const answer = await ask("SELECT a.n * 1000 + b.n + 1 AS place FROM n a, n b ORDER BY place");
  assert.match(await answer.innerText(), /1,000,000 rows/i);
  for (const share of [0.5, 1]) {
    await id("answer-rows").evaluate((rows, share) => rows.scrollTo(0, share * (rows.scrollHeight - rows.clientHeight)), share);
    await answer.locator(`td[title="${share * 1e6}"]`).waitFor();
    const lines = await answer.locator("tbody tr").allInnerTexts();
    assert.equal(lines.length, 10);
    for (const line of lines) assert.match(line, /^([\d,]+)\t\1$/);
  }
});

test("nothing spills sideways at 380 pixels", async (t) => {
  const { page, add, ask } = await open(t, { viewport: { width: 380, height: 700 } });
  await add(SALES);
  await chartOption(await ask("revenue by product"));
  const spilling = await page.evaluate(() =>
    [...document.querySelectorAll("html, .cards, .card, .top")].filter((it) => it.scrollWidth > it.clientWidth).length,
  );
  assert.equal(spilling, 0);
});
