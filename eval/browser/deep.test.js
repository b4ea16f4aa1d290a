import assert from "node:assert/strict";
import { test } from "node:test";

import { RUSSIAN_SALES, SALES, chartOption, open, readSample, rowsInView } from "./support/page.js";
import { geminiStream, standIn } from "./support/servers.js";

function profit(rows, [date, revenue, cost], from, to) {
  return rows.filter((row) => row[date] >= from && row[date] < to).reduce((sum, row) => sum + (row[revenue] - row[cost]), 0);
}

test("«Почему упала прибыль в 2026 году?» finds the cost of electronics, and can be pinned, kept and shared", async (t) => {
  const { page, id, ask, saved, foreignRequests } = await open(t);
  await id("sample-ru").click();
  const answer = await ask("Почему упала прибыль в 2026 году?");
  assert.match(await answer.locator(".sentence").first().innerText(), /январь–июль 2025[^]*Категория = Электроника[^]*себестоимость/);
  const figures = (rows) => {
    const [before, after] = [2025, 2026].map((year) => profit(rows, ["Дата", "Выручка", "Себестоимость"], `${year}-01`, `${year}-08`));
    return [before, after, after - before].map(String);
  };
  const [sales, rows] = [readSample(RUSSIAN_SALES), await rowsInView(answer)];
  assert.deepEqual(rows[0].slice(1), figures(sales.filter((row) => row.Категория === "Электроника")));
  assert.deepEqual(rows.at(-1).slice(1), figures(sales));
  assert.equal((await chartOption(answer)).labels[0], "Категория = Электроника");
  const bars = await answer.locator(".canvas").evaluate((element) => {
    const data = globalThis.echarts.getInstanceByDom(element).getModel().getSeriesByIndex(1).getData();
    return Array.from({ length: data.count() }, (_, at) => data.getItemLayout(at)).map(({ x, width }) => [x, x + width].map(Math.round));
  });
  bars.slice(1, -1).forEach(([start], at) => assert.equal(start, bars[at][1], "each bar starts where the last one ended"));
  assert.deepEqual(bars.at(-1), [bars[0][0], bars.at(-2)[1]]);
  assert.deepEqual(foreignRequests(), []);

  await answer.getByTestId("share").click();
  const receiver = await open(t, { url: await id("share-link").inputValue() });
  await receiver.id("answer").waitFor();
  assert.deepEqual(await rowsInView(receiver.id("answer")), rows);
  await page.keyboard.press("Escape");

  await id("step").nth(1).locator("summary").first().click();
  await id("step").nth(1).getByTestId("pin").click();
  await id("keep").click();
  await saved();
  await page.reload();
  await id("open-board").click();
  assert.equal((await rowsInView(id("tile"))).at(-1)[1], figures(sales)[2]);
  assert.equal(await id("step").count(), 3);
});

test("Quick offers Deep, and a point of a chart over time can be explained", async (t) => {
  const { page, id, add, ask, nextAnswer } = await open(t);
  await add(SALES);
  await id("depth").selectOption("Quick");
  assert.equal(await (await ask("forecast revenue")).getAttribute("data-status"), "declined");
  assert.deepEqual((await rowsInView(await nextAnswer(() => id("go-deep").click()))).map(([month]) => month), ["2026-08", "2026-09", "2026-10"]);

  const monthly = await ask("profit by month");
  const { labels } = await chartOption(monthly);
  const [x] = await monthly.locator(".canvas").evaluate((it, at) => globalThis.echarts.getInstanceByDom(it).convertToPixel({ seriesIndex: 0 }, [at, 0]), labels.indexOf("2026-01"));
  await monthly.locator(".canvas").hover({ position: { x, y: 60 } });
  await page.waitForTimeout(200);
  await monthly.locator(".canvas").click({ position: { x, y: 60 } });
  const explained = await nextAnswer(() => id("explain").click());
  const months = [["2025-12", "2026-01"], ["2026-01", "2026-02"]].map((ends) => String(profit(readSample(SALES), ["Date", "Revenue", "Cost"], ...ends)));
  assert.deepEqual((await rowsInView(explained)).at(-1).slice(1, 3), months);
});

test("steps appear while a model thinks, and Cancel keeps them", async (t) => {
  const { id, add, type, configure, nextAnswer } = await open(t);
  const step = JSON.stringify({ thought: "Look at the stores.", tool: "describe_column", arguments: { column: "Store" } });
  const model = await standIn(t, (_request, response) => model.requests.length === 1 && geminiStream(response, step));
  await add(SALES);
  await configure({ provider: "gemini", endpoint: model.origin, key: "k", model: "m" });
  await id("save-settings").click();
  await type("why did profit fall in 2026?");
  await id("approve").click();
  await id("working").getByText("Look at the stores.").waitFor();
  assert.doesNotMatch(model.requests.map(({ body }) => body).join(), /Electronics|Alatau|6810092/);
  const answer = await nextAnswer(() => id("cancel").dispatchEvent("click"));
  assert.equal(await answer.getByTestId("step").count(), 4);
});
