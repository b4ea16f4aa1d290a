// Markup and formulas in a file's name, headers and cells, through every place that shows or exports them.

import assert from "node:assert/strict";
import { test } from "node:test";
import { inflateRawSync } from "node:zlib";

import { chartOption, csv, open, rowsInView } from "./support/page.js";

const MARKUP = "<img src=x onerror=alert(1)><script>alert(1)</script>";
const FORMULA = "=cmd|' /C calc'!A0";
const [TABLE, LABEL, FIGURE] = ["<img src=y onerror=alert(2)>", "<svg onload=alert(3)>", "=1+2"];
const FILE = csv(`${TABLE}.csv`, `${LABEL},${FIGURE}\n${MARKUP},3\n${FORMULA},2\n]]>&\u0007{a|b},1\n`);
const SQL = `SELECT "${LABEL}", sum("${FIGURE}") AS "${FIGURE}" FROM "${TABLE}" GROUP BY 1 ORDER BY 2 DESC`;

async function assertInert(page) {
  assert.equal(await page.locator("body :is(img:not(.brand img), script, svg, [onerror], [onload])").count(), 0);
}

/** The text of every member of a ZIP archive, by its central directory. */
function unzipped(zip) {
  const texts = [];
  for (let at = zip.readUInt32LE(zip.length - 6); zip.readUInt32LE(at) === 0x02014b50; ) {
    const local = zip.readUInt32LE(at + 42);
    const start = local + 30 + zip.readUInt16LE(local + 26) + zip.readUInt16LE(local + 28);
    texts.push(inflateRawSync(zip.subarray(start, start + zip.readUInt32LE(at + 20))).toString());
    at += 46 + zip.readUInt16LE(at + 28) + zip.readUInt16LE(at + 30) + zip.readUInt16LE(at + 32);
  }
  return texts.join("\n");
}

test("hostile text stays text on every screen, in a link and after a reload", async (t) => {
  const { page, id, add, ask, saved } = await open(t);
  await add(FILE);
  const answer = await ask(SQL);
  assert.deepEqual((await rowsInView(answer)).slice(0, 2), [[MARKUP, "3"], [FORMULA, "2"]]);
  assert.equal((await chartOption(answer)).labels[0], MARKUP);
  await answer.locator("canvas").first().hover();
  await answer.getByTestId("edit-sql").click();
  for (const dialog of ["reading", "profile", "edit-chart", "share"]) {
    await id(dialog).click();
    if (dialog === "edit-chart") {
      await id("design-look").selectOption("Pivot table");
      await id("shelf-y").selectOption(LABEL);
      await id("pivot").getByText(MARKUP).first().waitFor();
    }
    if (dialog === "share") await id("share-result").check();
    await page.locator("dialog[open]").getByText(/<(img|svg)/).first().waitFor({ state: "attached" });
    await assertInert(page);
    if (dialog !== "share") await page.keyboard.press("Escape");
  }
  const receiver = await open(t, { url: await id("share-link").inputValue() });
  assert.equal((await chartOption(receiver.id("answer"))).labels[0], MARKUP);
  await assertInert(receiver.page);

  await page.keyboard.press("Escape");
  await id("pin").click();
  await id("keep").click();
  await saved();
  await page.reload();
  await id("open-board").click();
  assert.equal((await chartOption(id("tile"))).labels[0], MARKUP);
  await assertInert(page);
});

test("hostile text stays text in every export", async (t) => {
  const { page, id, add, ask, download } = await open(t, { permissions: ["clipboard-read", "clipboard-write"] });
  await add(FILE);
  await ask(SQL);
  await id("export").click();
  const table = await download(id("export-csv"));
  assert.match(table.name, /^[\w ]+\.csv$/);
  const lines = [[LABEL, `'${FIGURE}`], [MARKUP, 3], [`'${FORMULA}`, 2]];
  assert.deepEqual(table.bytes.toString().slice(1).split("\r\n").slice(0, 3), lines.map((it) => it.join(",")));

  await id("copy-table").click();
  await id("outcome").getByText("Copied.").waitFor();
  const pasted = await page.evaluate(() => navigator.clipboard.readText());
  assert.deepEqual(pasted.split(/\r?\n/).slice(0, 3), lines.map((it) => it.join("\t")));
  await id("copy-chart").click();
  while (!(await page.evaluate(async () => (await navigator.clipboard.read())[0].types.includes("image/png")))) await page.waitForTimeout(50);

  assert.equal((await download(id("export-png"))).bytes.toString("latin1", 1, 4), "PNG");
  const svg = await page.evaluate((text) => {
    const picture = new DOMParser().parseFromString(text, "image/svg+xml");
    return { foreign: picture.querySelectorAll("parsererror, script, img, [onload], [onerror]").length, text: picture.documentElement.textContent };
  }, (await download(id("export-svg"))).bytes.toString());
  assert.equal(svg.foreign, 0);
  assert.ok(svg.text.includes(FORMULA) && svg.text.includes("<img src=x"));

  const [parquet, workbook] = [await download(id("export-parquet")), await download(id("export-xlsx"))];
  await id("pin").click();
  await id("open-board").click();
  await id("send-board").click();
  for (const { bytes } of [workbook, await download(id("export-board"))]) {
    assert.match(unzipped(bytes), /<t>=cmd\|/);
    assert.doesNotMatch(unzipped(bytes), /<f>|<script/);
  }
  await add(csv("back.parquet", parquet.bytes));
  assert.deepEqual((await rowsInView(await ask("SELECT * FROM back"))).slice(0, 2), [[MARKUP, "3"], [FORMULA, "2"]]);
});
