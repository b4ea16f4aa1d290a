import assert from "node:assert/strict";
import { test } from "node:test";

import { chartOption, csv, open, readSample, rowsInView } from "./support/page.js";

const fixture = (name) => `crates/documents/tests/fixtures/${name}`;

test("a PDF is searched, its table is asked, and both are kept without the reader", async (t) => {
  const { page, id, add, ask, saved } = await open(t);
  let fetches = 0;
  await page.route(/reader\/main_bg/, (route) => [fetches++, route.continue()]);
  await add(csv("shop.csv", "Town,Revenue\nOral,5\n"));
  assert.equal(fetches, 0);
  await add(fixture("travel-ruled.pdf"));
  await id("keep").click();
  await saved();
  await page.reload();
  await id("document").waitFor();
  const answer = await ask("when must I hand in my receipts?");
  await answer.getByTestId("trace").click();
  assert.match(await answer.getByTestId("answer-route").innerText(), /^Sent to the texts: /);
  assert.match(await answer.getByTestId("citation").first().innerText(), /page 2[^]*ten working days/);
  assert.deepEqual(await rowsInView(await ask("total meals")), [["24500"]]);
  assert.equal(fetches, 1);
  await id("remove-document").click();
  await id("document").waitFor({ state: "detached" });
});

test("a scan and an encrypted PDF say so, and the Word file beside them is read", async (t) => {
  const { id } = await open(t);
  await id("files").setInputFiles(["scanned.pdf", "encrypted.pdf", "travel.docx"].map(fixture));
  await id("document").waitFor();
  assert.match((await id("problem").allInnerTexts()).join(), /scanned\.pdf: It is a scan[^]*encrypted\.pdf: It is encrypted/);
});

test("a price's move is drawn with its headlines on their dates", async (t) => {
  const { id } = await open(t);
  await id("sample-market").click();
  const [prices, news] = ["Zorvex prices", "news"].map((name) => readSample(`target/sample/${name}.csv`).filter((row) => row.Date.startsWith("2026-03")));
  const change = Math.abs(100 * (prices.at(-1).Close / prices[0].Close - 1));
  const said = (await id("answer").innerText()).match(/a change of [+-]([\d.]+)%/)[1];
  assert.ok(Math.abs(said - change) < 0.006, said);
  const dates = news.filter((row) => row.Headline.includes("Zorvex")).map((row) => row.Date);
  const marks = (await chartOption(id("answer"))).series.at(-1).data.filter((it) => it.name);
  assert.ok(dates.length > 1);
  assert.deepEqual(marks.map((it) => it.value[0]), dates);
  assert.equal(await id("citation").filter({ hasText: "Zorvex" }).count(), dates.length);
});
