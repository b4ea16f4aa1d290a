// The trained parser, in its worker.

import assert from "node:assert/strict";
import { test } from "node:test";

import { csv, open, rowsInView } from "./support/page.js";
import { WITH_PARSER } from "./support/servers.js";

const SHOP = csv("shop.csv", "City,Revenue\nOral,5\nTaraz,30\nAktau,12\nOral,2\n");
const SECOND = "Which city has the second highest revenue?";

test("the grammar answers while the weights arrive, and the parser once they have", async (t) => {
  const { page, id, add, ask, foreignRequests } = await open(t, { site: WITH_PARSER });
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route(/vocabulary\.safetensors/, (route) => released.then(() => route.continue()));
  await page.evaluate(() => caches.delete("asktab weights"));
  await page.reload();
  await add(SHOP);
  await id("parser-download").waitFor();
  assert.deepEqual(await rowsInView(await ask("total revenue")), [["49"]]);
  release();
  assert.deepEqual(await rowsInView(await ask(SECOND)), [["Aktau", "12"]]);
  assert.equal(await id("parser-download").count(), 0);
  assert.deepEqual(foreignRequests(), []);

  // The next visit needs no network for them.
  await page.route(/\.safetensors/, (route) => route.abort());
  await page.reload();
  await add(SHOP);
  assert.deepEqual(await rowsInView(await ask(SECOND)), [["Aktau", "12"]]);
});

test("damaged weights are named, and fetched afresh for the next question", async (t) => {
  const { page, add, ask } = await open(t, { site: WITH_PARSER });
  await page.route(/\.safetensors/, (route) => route.fulfill({ body: "damaged" }));
  await page.evaluate(() => caches.delete("asktab weights"));
  await page.reload();
  await add(SHOP);
  assert.match(await (await ask(SECOND)).innerText(), /trained parser is not available.*damaged/s);
  assert.deepEqual(await rowsInView(await ask("total revenue")), [["49"]]);
  await page.unroute(/\.safetensors/);
  assert.deepEqual(await rowsInView(await ask(SECOND)), [["Aktau", "12"]]);
});
