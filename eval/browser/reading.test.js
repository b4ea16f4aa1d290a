import assert from "node:assert/strict";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import { csv, open, rowsInView } from "./support/page.js";

const FIXTURES = "crates/ingest/tests/fixtures";

/** Waits until no file is being read. */
async function settled(id) {
  await id("loading").last().waitFor({ state: "detached" });
}

test("each format is read in the worker", async (t) => {
  const { id, add, ask } = await open(t);
  const json = '[{"city": "Астана", "amount": 1.234}, {"city": "Almaty", "amount": -20.5}]';
  await add(...["epoch-1904.xls", "cities.ods", "cities.parquet", "cities.arrow"].map((it) => `${FIXTURES}/${it}`));
  await add(csv("packed.json.gz", gzipSync(json)));
  for (const table of ["epoch-1904", "cities", "cities_2", "cities_3", "packed"]) {
    const rows = await rowsInView(await ask(`SELECT city, amount FROM "${table}"`));
    assert.deepEqual(rows, [["Астана", "1.234"], ["Almaty", "-20.5"]], table);
  }
  await id("files").setInputFiles(`${FIXTURES}/locked.xlsx`);
  assert.match(await id("problem").innerText(), /locked\.xlsx.*password/);
});

test("a workbook gives a table for each sheet, and they can be stacked", async (t) => {
  const { id, ask } = await open(t);
  await id("files").setInputFiles(`${FIXTURES}/months.xlsx`);
  await id("table").nth(1).waitFor();
  assert.deepEqual(await id("table").locator("summary strong").allInnerTexts(), ["Sales Jan", "Sales Feb"]);
  await id("stack").click();
  const answer = await ask("SELECT File, sum(amount) FROM Sales GROUP BY 1 ORDER BY 2");
  assert.deepEqual(await rowsInView(answer), [["months.xlsx: Sales Jan", "3"], ["months.xlsx: Sales Feb", "70"]]);
  assert.equal(await id("table").count(), 1);
});

test("pasted cells become a table", async (t) => {
  const { page, id, ask } = await open(t);
  await id("sample-en").waitFor();
  await page.evaluate(() => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", "shop\tsum\r\nA\t1 200,50\r\nB\t300\r\n");
    document.body.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  });
  assert.deepEqual(await rowsInView(await ask('SELECT sum("sum") FROM pasted')), [["1500.5"]]);
});

test("ambiguous dates take their other reading in one click", async (t) => {
  const { id, add, ask } = await open(t);
  await add(csv("t.csv", "day,n\n01/02/2026,1\n03/04/2026,2\n"));
  assert.match(await id("table").innerText(), /read day first/);
  await id("other-reading").click();
  assert.deepEqual(await rowsInView(await ask("SELECT day FROM t")), [["2026-01-02"], ["2026-03-04"]]);
  assert.equal(await id("other-reading").count(), 0);
});

test("answers count the stray cells, which can be corrected, and choices outlive the worker", async (t) => {
  const { page, id, add, ask } = await open(t);
  // "Қала" and "Өскемен" in KZ-1048.
  const [city, town] = ["8de0ebe0", "a5f1eae5ece5ed"].map((hex) => Buffer.from(hex, "hex").toString("latin1"));
  const file = `${city},paid\n${["10", "131.77 (refunded)", "20", "20"].map((paid) => `${town},${paid}\n`).join("")}`;
  await add(csv("t.csv", Buffer.from(file, "latin1")));
  const lacking = await ask("total paid");
  assert.deepEqual(await rowsInView(lacking), [["50"]]);
  assert.match(await lacking.innerText(), /Rows with an unreadable “paid”: 1\./);

  await id("reading").click();
  await id("quality").getByText("repeat an earlier row exactly: 1").waitFor();
  assert.equal(await id("stray").inputValue(), "131.77 (refunded)");
  await id("stray").fill("131.77");
  await id("encoding").selectOption("KZ-1048");
  await id("table-name").fill("payments");
  await id("apply-reading").click();
  await settled(id);
  await page.workers()[0].evaluate(() => {
    self.onmessage = () => {
      throw new WebAssembly.RuntimeError("unreachable");
    };
  });
  await ask("SELECT 1");
  const whole = await ask('SELECT "Қала", sum(paid) FROM payments GROUP BY 1');
  assert.deepEqual(await rowsInView(whole), [["Өскемен", "181.77"]]);
  assert.doesNotMatch(await whole.innerText(), /unreadable/);
  assert.equal(await id("table").count(), 1);
});

test("a choice that fails leaves the table as it was", async (t) => {
  const { id, add, ask } = await open(t);
  await add(csv("t.csv", "a,b\nx,1\ny,2\n"));
  await id("reading").click();
  await id("header-line").fill("9");
  await id("apply-reading").click();
  assert.match(await id("problem").innerText(), /header line/);
  assert.deepEqual(await rowsInView(await ask("total b")), [["3"]]);
});

test("a join that was not found can be added, and removed again", async (t) => {
  const { page, id, add, ask } = await open(t);
  await add(csv("orders.csv", "buyer,amount\n1,10\n1,5\n2,7\n"), csv("people.csv", "id,city\n1,Oral\n2,Taraz\n"));
  const question = "total amount by city";
  assert.equal(await (await ask(question)).getAttribute("data-status"), "declined");
  const edit = async (change) => {
    await id("reading").first().click();
    await change();
    await page.keyboard.press("Escape");
  };
  await edit(() => id("add-join").click());
  assert.deepEqual(await rowsInView(await ask(question)), [["Oral", "15"], ["Taraz", "7"]]);
  await edit(() => id("join").getByRole("button").click());
  assert.equal(await (await ask(question)).getAttribute("data-status"), "declined");
});
