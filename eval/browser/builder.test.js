// The editable reading, and words that a person teaches.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { csv, open, rowsInView } from "./support/page.js";

const FOLDER = "eval/browser/support/builder";
const WALKS = JSON.parse(readFileSync(`${FOLDER}/walks.json`, "utf8"));

for (const hand of ["mouse", "keyboard"]) {
  test(`each kind of question is built by ${hand} alone`, async (t) => {
    const { page, id, add, nextAnswer } = await open(t);
    await add(`${FOLDER}/sales.csv`, `${FOLDER}/returns.csv`);
    const press = (control) => (hand === "mouse" ? control.click() : control.press("Enter"));
    for (const { name, steps, rows } of WALKS) {
      const answer = await nextAnswer(() => press(id("build")));
      for (const [part, ...texts] of steps) {
        const before = await answer.locator("h2").textContent();
        await press(part === "+" ? id("add-part") : id("part").filter({ hasText: part }).first());
        for (const text of texts) {
          await id("palette").getByRole("combobox").and(page.locator(":focus")).waitFor();
          await page.keyboard.insertText(text);
          await (hand === "mouse" ? id("palette").getByRole("option").first().click() : page.keyboard.press("Enter"));
        }
        await answer.locator("h2").getByText(before, { exact: true }).waitFor({ state: "detached" });
      }
      assert.deepEqual(await rowsInView(answer), rows, name);
      await id("remove-answer").click();
    }
  });
}

test("an edit that does not compile says why, and the answer stays", async (t) => {
  const { id, add, ask } = await open(t);
  await add(`${FOLDER}/sales.csv`);
  const answer = await ask("total revenue in Bath");
  await id("part").first().click();
  await id("palette").getByRole("combobox").fill("sum(Revenu) * 2");
  assert.match(await id("palette").getByRole("alert").innerText(), /Revenu.*Revenue/s);
  assert.deepEqual(await rowsInView(answer), [["350"]]);
  await id("part").nth(1).click();
  await id("remove-part").click();
  await id("part").nth(1).waitFor({ state: "detached" });
  assert.deepEqual(await rowsInView(answer), [["500"]]);
});

test("an answer offers next steps, and the Up arrow recalls a question", async (t) => {
  const { id, add, ask, nextAnswer } = await open(t);
  await add(`${FOLDER}/sales.csv`);
  await ask("total revenue");
  const answer = await nextAnswer(() => id("next-step").first().click());
  assert.deepEqual(await rowsInView(answer), [["Bath", "350"], ["York", "120"], ["Hull", "30"]]);
  await id("question").press("ArrowUp");
  assert.equal(await id("question").inputValue(), "total revenue");
});

test("a taught word outlasts a reload and a newer file", async (t) => {
  const { page, id, add, ask, nextAnswer, saved } = await open(t);
  await add(csv("shop.csv", "Outlet,Qty,Wst\nBath,9,4\nYork,8,7\n"));
  await id("keep").click();
  await ask("total spoilage");
  await id("unknown-word").click();
  const answer = await nextAnswer(() => id("palette").getByRole("option", { name: "Wst" }).click());
  assert.deepEqual(await rowsInView(answer), [["11"]]);
  await ask("north means York");
  await saved();
  await page.reload();
  await id("answer").nth(2).waitFor();
  await id("files").setInputFiles(csv("shop.csv", "Outlet,Qty,Wst\nBath,9,4\nYork,8,7\nYork,1,20\n"));
  await page.getByRole("button", { name: "Replace shop with" }).click();
  await id("table").nth(1).waitFor({ state: "detached" });
  await id("table").getByText("3 rows").waitFor();
  assert.deepEqual(await rowsInView(await ask("total spoilage of north")), [["27"]]);
});

test("what is inferred of the rows can be switched off", async (t) => {
  const { page, id, add, ask } = await open(t);
  await add(csv("orders.csv", "Product,Revenue,Status\nMug,10,Paid\nCap,200,Cancelled\nMug,30,Paid\n"));
  assert.deepEqual(await rowsInView(await ask("total revenue")), [["40", "240"]]);
  await id("reading").click();
  await id("finding").getByRole("checkbox").click();
  await page.keyboard.press("Escape");
  assert.deepEqual(await rowsInView(await ask("total revenue")), [["240"]]);
});
