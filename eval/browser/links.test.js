import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { deflateSync, inflateSync } from "node:zlib";

import { SALES, chartOption, csv, open, readSample, rowsInView, totals } from "./support/page.js";
import { standIn } from "./support/servers.js";

const SHOP = csv("shop.csv", "City,Clerk,Revenue\nOral,Dana,5511\nTaraz,Erlan,7722\nOral,Dana,1000\n");

async function share(answer, { withResult = false } = {}) {
  await answer.getByTestId("share").click();
  if (withResult) await answer.getByTestId("share-result").check();
  const [url, reveals] = [await answer.getByTestId("share-link").inputValue(), await answer.getByTestId("share-reveals").innerText()];
  await answer.page().keyboard.press("Escape");
  return { url, reveals, content: inflateSync(Buffer.from(url.split(".").at(-1), "base64url")).toString() };
}

function fragment(link) {
  const data = deflateSync(JSON.stringify(link)).toString("base64url");
  return `#share=1.${data.length}.${data}`;
}

test("a link holds no row, and runs on the receiver's file, mapped where its headers differ", async (t) => {
  const sender = await open(t);
  await sender.add(SHOP);
  const { url, reveals, content } = await share(await sender.ask("revenue by city"));
  assert.ok(url.length < 2000);
  assert.doesNotMatch(content, /Oral|Taraz|Clerk|Dana|6511|7722/);
  assert.match(reveals, /revenue by city[^]*GROUP BY[^]*shop: City \(text\), Revenue \(number\)[^]*Rows\s+None/);

  const same = await open(t, { url });
  assert.match(await same.id("link-card").innerText(), /revenue by city[^]*sum\("shop"\."Revenue"\)/);
  const ran = await same.nextAnswer(() => same.add(csv("mine.csv", "revenue,city\n1,Aktau\n2,Aktau\n9,Semey\n")));
  assert.deepEqual(await rowsInView(ran), [["Semey", "9"], ["Aktau", "3"]]);
  assert.deepEqual((await chartOption(ran)).labels, ["Semey", "Aktau"]);

  const other = await open(t, { url });
  await other.add(csv("т.csv", "Город,Выручка,Скидка\nАктау,4,1\nСемей,2,8\n"));
  assert.ok(await other.id("run-link").isDisabled());
  await other.id("map-column").nth(0).selectOption("Город");
  await other.id("map-column").nth(1).selectOption("Выручка");
  assert.deepEqual(await rowsInView(await other.nextAnswer(() => other.id("run-link").click())), [["Актау", "4"], ["Семей", "2"]]);
});

test("a link with its result opens with no file, as the sender's until it is recomputed", async (t) => {
  const sender = await open(t);
  await sender.add(SHOP);
  const { url, reveals } = await share(await sender.ask("which city has the highest revenue"), { withResult: true });
  assert.match(reveals, /Taraz\s+7,722[^]*Oral\s+6,511/, "the runner-up that only the chart draws is shown too");

  const { id, add } = await open(t, { url });
  assert.deepEqual(await chartOption(id("answer")), { labels: ["Taraz", "Oral"], series: [{ type: "bar", data: [7722, 6511] }] });
  assert.match(await id("senders").innerText(), /sender's figures/);
  await add(csv("shop.csv", "City,Revenue\nAktau,1\nSemey,2\n"));
  await id("pin").waitFor();
  assert.equal(await id("senders").count(), 0);
  assert.deepEqual(await rowsInView(id("answer")), [["Semey", "2"]]);
});

test("a link to an answer on the sample just opens", async (t) => {
  const sender = await open(t);
  await sender.id("sample-en").click();
  const { id } = await open(t, { url: (await share(await sender.ask("revenue by payment"))).url });
  await id("answer").waitFor();
  const expected = [...totals(readSample(SALES), (row) => row.Payment, "Revenue")].map((row) => row.map(String));
  assert.deepEqual((await rowsInView(id("answer"))).sort(), expected.sort());
});

test("a link that is cut off, too large or not a query says so, and none calls the model", async (t) => {
  const { page, id, url, add, configure, nextAnswer } = await open(t);
  const model = await standIn(t);
  await add(SHOP);
  await configure({ provider: "openai", endpoint: model.origin, model: "m" });
  await id("save-settings").click();
  const settings = await page.evaluate(() => JSON.stringify(localStorage));
  const link = { question: "why so zany?", language: "zh", sql: "SELECT count(*) FROM shop", needs: [{ table: "shop", columns: [] }] };
  const released = `#${readFileSync("crates/workspace/tests/fixtures/link-v1.txt", "utf8").trim()}`;
  for (const [hash, message] of [
    [released.slice(0, -9), /cut off/],
    [fragment({ ...link, sql: "DROP TABLE shop" }), /refused.*DROP/],
    [fragment({ ...link, question: "x".repeat(3e7) }), /more than a link can hold/],
  ]) {
    await page.goto(url + hash);
    await id("link-card").getByText(message).waitFor();
  }
  const answer = await nextAnswer(() => page.goto(url + fragment({ ...link, provider: "none" })));
  assert.deepEqual(await rowsInView(answer), [["3"]]);
  assert.deepEqual(model.requests, []);
  assert.equal(await page.evaluate(() => JSON.stringify(localStorage)), settings);
});
