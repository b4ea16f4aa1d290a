import assert from "node:assert/strict";
import { test } from "node:test";

import { SALES, chartOption, csv, open, readSample, rowsInView, totals } from "./support/page.js";

/** Clicks the first series' point at `index`, where the chart has drawn it. */
async function clickPoint(answer, index) {
  await chartOption(answer);
  const position = await answer.locator(".canvas").evaluate((element, index) => {
    const { x, y, width, height } = globalThis.echarts.getInstanceByDom(element).getModel().getSeriesByIndex(0).getData().getItemLayout(index);
    return { x: x + width / 2, y: y + height / 2 };
  }, index);
  await answer.locator(".canvas").click({ position });
}

test("fields dragged to shelves make a chart, whose bars lead to their rows", async (t) => {
  const { id, add, nextAnswer } = await open(t, { viewport: { width: 1440, height: 900 } });
  await add(SALES);
  await id("chart-table").click();
  await id("design-look").selectOption("Stacked bar");
  for (const [field, shelf] of [["City", "x"], ["Revenue", "y"], ["Payment", "colour"]]) {
    await id("field").getByText(field, { exact: true }).dragTo(id(`shelf-${shelf}`));
  }
  await id("add-filter").click();
  await id("filter-field").selectOption("Quantity");
  await id("filter-test").selectOption("≥");
  await id("filter-value").fill("2");
  await id("filter-value").blur();
  await id("design-sql").getByText(">=").first().waitFor();
  const answer = await nextAnswer(() => id("keep-design").click());

  const sales = readSample(SALES).filter((row) => row.Quantity >= 2);
  const cities = [...totals(sales, (row) => row.City, "Revenue")].sort((a, b) => b[1] - a[1]);
  const { labels, series } = await chartOption(answer);
  assert.deepEqual(labels.map((city, at) => [city, series.reduce((sum, { data }) => sum + data[at], 0)]), cities);

  const behind = await nextAnswer(() => clickPoint(answer, 1));
  const [, city, payment] = (await behind.locator("h2").first().innerText()).match(/City = (.+), Payment = (.+)/);
  assert.equal(city, cities[1][0]);
  const count = sales.filter((row) => row.City === city && row.Payment === payment).length;
  assert.match(await behind.innerText(), new RegExp(`\\b${count.toLocaleString("en-US")} rows`, "i"));
});

test("a million points are drawn as a stated sample", async (t) => {
  const { add, ask } = await open(t);
  await add(csv("n.csv", `n,label\n${Array.from({ length: 1000 }, (_, n) => `${n},x${n}`).join("\n")}\n`));
  const answer = await ask("SELECT a.n + b.n / 1000 AS x, sin(a.n / 100) + b.n / 5000 AS y FROM n a, n b");
  const [{ data }] = (await chartOption(answer)).series;
  assert.ok(Math.max(...data.map(([x]) => x)) > 999);
  assert.match(await answer.locator("figcaption").innerText(), /sample: 4,000 of 1,000,000/);
});

test("the SQL editor completes names and marks a fault where it stands", async (t) => {
  const { page, id, add, ask, nextAnswer } = await open(t);
  await add(csv("t.csv", "Net sales,Город\n1,a\n2,b\n"));
  await (await ask("SELECT 1 FROM t")).getByTestId("edit-sql").click();
  await id("sql-editor").fill("SELECT '😀', sum(nett) FROM t");
  assert.equal(await page.locator(".sql-fault").innerText(), "nett");
  assert.match(await id("sql-fault").innerText(), /no column named "nett"/);
  assert.deepEqual(await page.locator(".sql-editor .sql-keyword").allInnerTexts(), ["SELECT", "FROM"]);
  for (const key of [...Array(8).fill("ArrowLeft"), "Backspace", "Tab"]) await page.keyboard.press(key);
  assert.equal(await id("sql-editor").inputValue(), `SELECT '😀', sum("Net sales") FROM t`);
  assert.deepEqual(await rowsInView(await nextAnswer(() => page.keyboard.press("Control+Enter"))), [["😀", "3"]]);
});

test("the interface and its figures follow the language switch, which is remembered", async (t) => {
  const { page, id, add, ask } = await open(t);
  await add(csv("t.csv", "day,amount\n2026-03-05,1234.5\n2026-03-06,2\n"));
  const answer = await ask("SELECT * FROM t");
  await id("language").selectOption("ru");
  assert.match(await answer.locator("tbody tr").first().innerText(), /5 мар.*2026.*1\s234,5/);
  assert.match(await (await ask("SELECT nope FROM t")).getByRole("alert").innerText(), /^[^a-z]*nope[^]*[а-я]/);
  await id("language").selectOption("zh");
  await page.reload();
  assert.match(await page.locator("h1").innerText(), /^\p{Script=Han}/u);
  assert.equal(await page.getAttribute("html", "lang"), "zh");
  const indonesian = await open(t, { locale: "id-ID" });
  assert.equal(await indonesian.id("language").inputValue(), "id");
});
