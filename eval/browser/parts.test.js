// The site's code comes in parts, and each may be slow or lost.

import assert from "node:assert/strict";
import { test } from "node:test";

import { csv, open, rowsInView } from "./support/page.js";

const SHOP = csv("shop.csv", "City,Revenue\nOral,5\nTaraz,30\n");

test("a file is taken before the engine and the rest of the page arrive", async (t) => {
  const { page, id, ask } = await open(t);
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route(/engine\/main|split_rest|echarts\.min/, (route) => released.then(() => route.continue()));
  await page.reload({ waitUntil: "domcontentloaded" });
  await id("engine-download").waitFor();
  await id("files").setInputFiles(SHOP);
  assert.match(await id("loading").innerText(), /shop\.csv/);
  release();
  assert.deepEqual(await rowsInView(await ask("total revenue")), [["35"]]);
  assert.equal(await id("engine-download").count(), 0);
});

test("a lost part of the page is named, and fetched again by itself", async (t) => {
  const { page, id, ask } = await open(t);
  await page.route(/split_rest/, (route) => route.abort());
  await page.reload();
  await id("held-up").waitFor();
  await id("files").setInputFiles(SHOP);
  await page.unroute(/split_rest/);
  assert.deepEqual(await rowsInView(await ask("total revenue")), [["35"]]);
  assert.equal(await id("held-up").count(), 0);
});

test("the code for exports is fetched at need, and its loss is named", async (t) => {
  const { page, id, add, ask, download } = await open(t);
  let fetches = 0;
  await page.route(/split_extras/, (route) => (fetches++ ? route.continue() : route.abort()));
  await add(SHOP);
  const answer = await ask("revenue by city");
  assert.equal(fetches, 0);
  await id("export").click();
  await id("export-csv").click();
  await answer.getByText("could not be downloaded").waitFor();
  assert.match((await download(id("export-csv"))).bytes.toString(), /Taraz,30/);
});
