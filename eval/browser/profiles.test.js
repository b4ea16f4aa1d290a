import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { SALES, chartOption, csv, open, readSample, rowsInView, totals } from "./support/page.js";

test("a table is taught words and a measure, which an exported file brings back", async (t) => {
  const parcels = csv("parcels.csv", "Depot,Wt,Fee\nNorth,2,10\nNorth,3,20\nSouth,5,90\n");
  const { page, id, add, ask } = await open(t);
  await add(parcels);
  assert.equal(await (await ask("total heft")).getAttribute("data-status"), "declined");

  await id("profile").click();
  const column = page.getByRole("group", { name: "Wt" });
  await column.getByLabel("Synonyms").fill("heft, тяжесть");
  await column.getByLabel("Unit").fill("kg");
  await id("add-measure").click();
  await id("measure-words").getByLabel("Name").fill("tariff");
  await id("measure-words").getByLabel("Formula").fill("sum(Fee) / sum(Weight)");
  await id("apply-profile").click();
  assert.match(await page.getByRole("alert").innerText(), /parcels has no column “Weight”/);
  await id("measure-words").getByLabel("Formula").fill("sum(Fee) / sum(Wt)");
  const [download] = await Promise.all([page.waitForEvent("download"), id("export-profile").click()]);
  await id("apply-profile").click();
  assert.match(await (await ask("total heft")).locator(".sentence").innerText(), /10\skg/);

  const fresh = await open(t);
  await fresh.add(parcels);
  await fresh.id("files").setInputFiles({ name: "profile.toml", mimeType: "text/plain", buffer: readFileSync(await download.path()) });
  await fresh.id("table").getByText("kg").waitFor();
  assert.deepEqual(await rowsInView(await fresh.ask("tariff by depot")), [["South", "18"], ["North", "6"]]);
});

test("a shipped profile is offered where the columns fit", async (t) => {
  const { id, add, ask } = await open(t);
  await add(csv("meter.csv", "Time,Global_active_power\n2026-01-01 00:00,30\n2026-01-01 00:01,90\n"), csv("other.csv", "a,b\n1,2\n"));
  assert.deepEqual(await id("profile-offer").allInnerTexts(), ["Use the energy profile"]);
  await id("profile-offer").click();
  assert.match(await (await ask("总用电量是多少")).locator(".sentence").innerText(), /为2\skWh/);
});

test("a histogram is drawn to scale, and a declined question offers near ones", async (t) => {
  const { add, ask, nextAnswer } = await open(t);
  await add(SALES);
  const sales = readSample(SALES);
  const bands = totals(sales.map((row) => ({ ...row, one: 1 })), (row) => Math.floor(row.Price / 5000), "one");
  const { labels, series } = await chartOption(await ask("histogram of price in steps of 5000"));
  assert.equal(labels[0], "0–5000");
  assert.deepEqual(series[0].data, labels.map((_, band) => bands.get(band) ?? 0));

  const declined = await ask("organic revenue by city");
  assert.match(await declined.getByTestId("unknown-word").innerText(), /organic/);
  const near = await nextAnswer(() => declined.getByRole("button", { name: "Revenue by month", exact: true }).click());
  const months = [...totals(sales, (row) => row.Date.slice(0, 7), "Revenue")].map((row) => row.map(String));
  assert.deepEqual((await rowsInView(near)).slice(0, 5), months.sort().slice(0, 5));
});
