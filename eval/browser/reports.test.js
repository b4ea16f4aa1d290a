import assert from "node:assert/strict";
import { test } from "node:test";

import { SALES, csv, open, readSample } from "./support/page.js";

const titles = (id) => id("report-section").locator("h2").allInnerTexts();

test("a report is made with one click, edited, kept, downloaded and printed", async (t) => {
  const { page, id, add, saved, download } = await open(t);
  await add(SALES);
  await id("report").click();
  const revenue = readSample(SALES).reduce((sum, row) => sum + Number(row.Revenue), 0);
  await id("report-view").locator("dd", { hasText: Math.round(revenue).toLocaleString("en-US") }).waitFor();
  const [summary, headline, , ...rest] = await titles(id);

  const section = (at) => id("report-section").nth(at);
  await section(2).getByTestId("section-remove").click();
  await section(1).getByTestId("section-up").click();
  await section(1).getByTestId("section-edit").click();
  await id("section-text").fill("<b>Ours</b> & 5%");
  await id("section-apply").click();
  await section(2).getByTestId("section-remove").click();
  await id("report-undo").click();
  await id("keep").click();
  await saved();
  await page.reload();
  await section(1).getByText("<b>Ours</b> & 5%").waitFor();
  assert.deepEqual(await titles(id), [headline, summary, ...rest]);

  const html = (await download(id("report-html"))).bytes.toString();
  assert.match(html, /Headline figures[^]*&lt;b&gt;Ours[^]*<svg[^]*Appendix/);
  assert.doesNotMatch(html, /The trend/);
  assert.match((await download(id("report-latex"))).bytes.toString(), /Ours<\/b> \\& 5\\%[^]*\\end\{document\}/);

  await page.evaluate(() => (globalThis.print = () => {}));
  await id("report-print").click();
  await page.emulateMedia({ media: "print" });
  assert.equal(await id("question").isVisible(), false);
  assert.ok((await page.pdf()).toString("latin1").match(/\/Type \/Page\b/g).length > 4);
  assert.equal(await page.locator(".printout").count(), 0);
});

test("a board becomes a report, in which cells stay text", async (t) => {
  const { id, add, ask } = await open(t);
  await add(csv("shop.csv", "City,Revenue\n<img src=x>,5\nTaraz,30\n"));
  await ask("revenue by city");
  await id("pin").click();
  await id("open-board").click();
  await id("send-board").click();
  await id("report-board").click();
  await id("report-view").locator("td", { hasText: "<img src=x>" }).waitFor();
  assert.deepEqual(await titles(id), ["revenue by city"]);
  assert.deepEqual(await Promise.all(["svg", "img"].map((it) => id("report-view").locator(it).count())), [1, 0]);
});

test("the energy sample gives a report, and its readme fills in the profile once confirmed", async (t) => {
  const { page, id } = await open(t);
  await id("sample-energy").click();
  assert.match(await id("report-view").innerText(), / kW\b[^]* kWh\b/);
  const described = id("table").getByTitle("the voltage of the mains");
  await id("descriptions-offer").click();
  assert.match(await page.getByRole("group", { name: "Voltage" }).getByLabel("Description").inputValue(), /^the voltage of the mains/);
  assert.equal(await described.count(), 0);
  await id("apply-profile").click();
  await described.waitFor();
});
