// A weekly review on seeded linked tables. Every figure is computed here too, from the rows.

import assert from "node:assert/strict";
import { test } from "node:test";

import { Random } from "../differential/random.js";
import { csv, open, rowsInView, totals } from "./support/page.js";

const STORES = { 1: ["Bath", "South"], 2: ["York", "North"], 3: ["Hull", "North"], 4: ["Deal", "South"], 5: ["Ely", "East"] };
const STORES_FILE = csv("stores.csv", ["Store ID,Store,Region", ...Object.entries(STORES).map((it) => it.flat())].join("\n"));
const SCREEN = { viewport: { width: 1440, height: 900 }, permissions: ["clipboard-read", "clipboard-write"] };
const day = (nth) => new Date(Date.UTC(2025, 0, 6 + nth)).toISOString().slice(0, 10);

/** Twenty sales a day, in whole weeks from Monday 6 January 2025. */
function sales(seed, fromWeek, weeks) {
  const random = new Random(seed);
  return Array.from({ length: 140 * weeks }, (_, at) => {
    const [store, Revenue] = [1 + random.below(5), 20 + random.below(400)];
    const labels = { Category: random.pick(["Tea", "Jam", "Oil", "Rye"]), Store: STORES[store][0], Region: STORES[store][1] };
    return { Date: day(7 * fromWeek + Math.floor(at / 20)), week: day(7 * (fromWeek + Math.floor(at / 140))), store, ...labels, Revenue, Cost: 5 + random.below(Revenue - 5) };
  });
}

const file = (name, rows) => csv(name, ["Date,Store ID,Category,Revenue,Cost", ...rows.map((it) => [it.Date, it.store, it.Category, it.Revenue, it.Cost])].join("\n"));
const sum = (rows, name) => rows.reduce((total, it) => total + it[name], 0);
const rounded = (rows) => rows.map((row) => row.map((cell) => (Number.isFinite(+cell) ? (+cell).toFixed(2) : cell))).sort();
const revenueBy = (key) => (rows) => [...totals(rows, (it) => it[key], "Revenue")];
const profit = (rows) => sum(rows, "Revenue") - sum(rows, "Cost");
const TILES = [
  (rows) => [[sum(rows, "Revenue")]],
  (rows) => [[profit(rows)]],
  (rows) => [[(100 * profit(rows)) / sum(rows, "Revenue")]],
  (rows) => [[rows.length]],
  ...["week", "Category", "Region", "Store"].map(revenueBy),
];

async function assertTiles({ page, id }, rowsOf) {
  await id("tile").nth(7).waitFor();
  await page.locator("[data-testid=board][aria-busy=false]").waitFor();
  for (const [nth, expected] of TILES.entries()) {
    assert.deepEqual(rounded(await rowsInView(id("tile").nth(nth))), rounded(expected(rowsOf(nth))), `tile ${nth}`);
  }
}

async function clickBar(tile, label) {
  const [x, y] = await tile.locator(".canvas").evaluate((element, label) => {
    const bars = globalThis.echarts.getInstanceByDom(element).getModel().getSeriesByIndex(0).getData();
    const { x, y, width, height } = bars.getItemLayout(bars.indexOfName(label));
    return [x + width / 2, y + height / 2];
  }, label);
  await tile.locator(".canvas").click({ position: { x, y } });
}

test("a weekly review: a board, its filters, next week's file, and its link", async (t) => {
  const [tab, first, next] = [await open(t, SCREEN), sales("first", 0, 10), sales("next", 10, 1)];
  const { page, id, add } = tab;
  await add(file("sales.csv", first), STORES_FILE);
  await id("make-dashboard").click();
  await assertTiles(tab, () => first);
  assert.ok(await id("board").evaluate((it) => it.scrollHeight <= it.clientHeight), "the board fits the screen");

  await id("board-period").selectOption({ label: "February 2025" });
  const february = first.filter((it) => it.Date.startsWith("2025-02"));
  await assertTiles(tab, () => february);
  const growth = 100 * (sum(february, "Revenue") / sum(first.filter((it) => it.Date < "2025-02"), "Revenue") - 1);
  assert.match(await id("change").first().innerText(), new RegExp(`${+Math.abs(growth).toFixed(1)}% February 2025`));
  await clickBar(id("tile").nth(6), "North");
  await id("filter").waitFor();
  await assertTiles(tab, (nth) => february.filter((it) => nth === 6 || it.Region === "North"));
  await id("filter").click();
  await id("board-period").selectOption({ index: 0 });
  await id("board-category").first().click();
  await page.getByRole("checkbox", { name: "Tea" }).check();

  await add(file("week 11.csv", next));
  await id("stack").click();
  await id("table").nth(2).waitFor({ state: "detached" });
  await id("tile").nth(4).locator(`td[title="${next[0].week}"]`).waitFor({ state: "attached" });
  await assertTiles(tab, () => [...first, ...next].filter((it) => it.Category === "Tea"));

  await id("send-board").click();
  await id("share-board").click();
  const [theirs, other] = [sales("theirs", 3, 8), await open(t, { ...SCREEN, url: await id("share-link").inputValue() })];
  await other.id("files").setInputFiles([file("mine.csv", theirs), STORES_FILE]);
  await assertTiles(other, () => theirs);
  await clickBar(other.id("tile").nth(5), "Jam");
  await other.id("filter").waitFor();
  await assertTiles(other, (nth) => theirs.filter((it) => nth === 5 || it.Category === "Jam"));
});

test("tiles are moved, sized and titled by mouse and by keyboard, and stay so", async (t) => {
  const { page, id, add, saved } = await open(t, SCREEN);
  await add(file("sales.csv", sales("first", 0, 10)), STORES_FILE);
  await id("keep").click();
  await id("make-dashboard").click();
  await id("tile").nth(7).waitFor();
  const layout = () => id("tile").evaluateAll((all) => all.map((it) => [it.querySelector("h2").textContent, it.style.getPropertyValue("--width")]));
  const [a, b, c, ...rest] = await layout();
  await id("grip").first().press("ArrowRight");
  await id("grip").nth(1).and(page.locator(":focus")).press("Shift+ArrowRight");
  await id("tile").nth(2).locator("h2").dragTo(id("tile").first());
  await id("corner").first().dragTo(id("corner").nth(1));
  await id("tile-details").first().click();
  await id("tile-title").fill("Mine");
  await page.keyboard.press("Escape");
  const expected = [["Mine", "2"], b, [a[0], "2"], ...rest];
  assert.deepEqual(await layout(), expected, c[0]);
  await id("new-board").click();
  await id("board-title").fill("Notes");
  await id("board-title").press("Enter");
  await id("add-note").click();
  await id("note").fill("<b>Call</b> Hull");
  await id("board-name").first().click();
  await saved();
  await page.reload();
  await id("open-board").getByText("9").click();
  await id("tile").nth(7).waitFor();
  assert.deepEqual(await layout(), expected);
  await id("board-name").last().click();
  assert.equal(await id("note").inputValue(), "<b>Call</b> Hull");
});

test("the grid sorts, filters, sums, copies, corrects and takes a question", async (t) => {
  const { page, id, add, nextAnswer } = await open(t, SCREEN);
  const rows = sales("first", 0, 50);
  await add(file("sales.csv", rows));
  await id("open-grid").click();
  const idle = () => page.locator("[data-testid=grid][aria-busy=false]").waitFor();
  const cell = (row, column) => id("grid").locator(`tbody tr:nth-child(${row + 1}) td:nth-child(${column + 1})`);
  const upwards = (own) => own.map((it) => it.Revenue).sort((a, b) => a - b);
  await id("grid-count").getByText("7,000 rows").waitFor();
  await id("grid").getByRole("columnheader", { name: "Revenue" }).click();
  await idle();
  assert.equal(await cell(0, 3).innerText(), String(upwards(rows)[0]));
  await cell(0, 3).click();
  await page.keyboard.press("Control+ArrowDown");
  await id("grid").locator("#active-cell").getByText(String(upwards(rows).at(-1))).waitFor();

  const tea = rows.filter((it) => it.Category === "Tea");
  await id("filter-column").nth(2).click();
  await id("column-filter").getByRole("checkbox", { name: `Tea ${tea.length.toLocaleString("en")}` }).check();
  await page.keyboard.press("Escape");
  await id("grid-totals").getByText(sum(tea, "Revenue").toLocaleString("en")).waitFor();
  await cell(0, 3).click();
  await cell(2, 3).click({ modifiers: ["Shift"] });
  const least = upwards(tea).slice(0, 3);
  await id("selection-sum").getByText(`sum ${least[0] + least[1] + least[2]},`).waitFor();
  await page.keyboard.press("Control+c");
  await id("outcome").getByText("Copied").waitFor();
  assert.deepEqual((await page.evaluate(() => navigator.clipboard.readText())).trim().split(/\s+/), least.map(String));

  await cell(0, 3).dblclick();
  await id("correction").fill("1000");
  await id("correction").press("Enter");
  const corrected = sum(tea, "Revenue") - least[0] + 1000;
  await id("grid-totals").getByText(corrected.toLocaleString("en")).waitFor();
  await id("grid-question").fill("total revenue");
  assert.deepEqual(await rowsInView(await nextAnswer(() => id("grid-question").press("Enter"))), [[String(corrected)]]);
});

test("rows and SQL are a click away, and a copy is formatted for mail and plain for a spreadsheet", async (t) => {
  const { page, id, add, ask } = await open(t, { ...SCREEN, unfolded: false });
  await add(csv("t.csv", "Team,Revenue\n<i>A</i>,1000\n=B,2000\n"));
  await ask("share of revenue by team");
  assert.equal(await id("answer-sql").isVisible(), false);
  await id("unfold").click();
  assert.equal(await id("answer-sql").isVisible(), true);
  await id("export").click();
  await id("copy-table").click();
  await id("outcome").getByText("Copied").waitFor();
  const [html, plain] = await page.evaluate(async () => {
    const [item] = await navigator.clipboard.read();
    return Promise.all(["text/html", "text/plain"].map(async (type) => (await item.getType(type)).text()));
  });
  for (const part of [">66.67%<", ">&lt;i&gt;A&lt;/i&gt;<", ">'=B<"]) assert.ok(html.includes(part), html);
  assert.match(plain, /\t66\.6666/);
});
