// A table stays itself through renames, stacks, newer files and imports, and each change can be undone.

import assert from "node:assert/strict";
import { test } from "node:test";

import { csv, open, rowsInView } from "./support/page.js";

const NORTH = csv("north.csv", "Date,Client,Amount\n2026-01-05,Acme,100\n2026-01-06,Beta,200\n");
const SOUTH = csv("south.csv", "Date,Client,Amount\n2026-01-05,Delta,10\n2026-01-05,Delta,10\n2026-01-08,Omega,30\n");

/** Waits until the pins have these figures, each in its last cell, and none is stale. */
async function assertBoard({ page, id }, figures) {
  await id("open-board").click();
  for (const [nth, figure] of figures.entries()) {
    await id("tile").nth(nth).locator(`tr:last-child td:last-child[title="${figure}"]`).waitFor({ state: "attached" });
  }
  await page.locator("[data-testid=board][aria-busy=false]").waitFor();
  assert.doesNotMatch(await id("board").innerText(), /earlier figures/);
}

async function pin({ ask }, question) {
  await (await ask(question)).getByTestId("pin").click();
}

async function addStep({ id }, table, { kind, name, text }) {
  await id("prepare").nth(table).click();
  if (kind) await id("step-kind").selectOption({ label: kind });
  if (name) await id("step-name").fill(name);
  if (text) await id("step-text").fill(text);
  await id("add-step").dblclick({ delay: 120 });
  await id("step").waitFor();
  await id("loading").waitFor({ state: "detached" });
  assert.equal(await id("step").count(), 1);
  await id("close-steps").click();
}

test("pins and words follow a rename and a stack, and Undo takes each back", async (t) => {
  const app = await open(t);
  const { page, id, add, ask } = app;
  await add(NORTH);
  await id("profile").click();
  await page.getByRole("group", { name: "Amount" }).getByLabel("Synonyms").fill("loot");
  await id("apply-profile").click();
  await pin(app, "total loot");
  await id("reading").click();
  await id("table-name").fill("uplands");
  await id("apply-reading").click();
  await id("answer").getByTestId("answer-sql").getByText("uplands").waitFor({ state: "attached" });

  await add(SOUTH);
  await addStep(app, 1, { kind: "Remove duplicates" });
  await id("stack").click();
  await assertBoard(app, [340]);
  assert.deepEqual(await rowsInView(await ask("total loot")), [["340"]]);

  await id("undo").last().click();
  await assertBoard(app, [300]);
  await id("table").filter({ hasText: "south" }).getByTestId("remove-table").click();
  await id("change").filter({ hasText: "south was removed" }).getByTestId("undo").click();
  assert.deepEqual(await rowsInView(await ask("SELECT sum(Amount) FROM south")), [["40"]]);
});

test("a file with only new rows is asked about, and is read as the last one was", async (t) => {
  const app = await open(t);
  const { id, add } = app;
  await add(csv("jan.csv", "Date,Amount\n01/02/2026,10\n01/05/2026,20\n"));
  await id("other-reading").click();
  await id("change").waitFor();
  await addStep(app, 0, { name: "Amount", text: "Amount * 2" });
  await pin(app, "SELECT month(Date), sum(Amount) FROM jan GROUP BY 1 ORDER BY 1");
  await add(csv("feb.csv", "Date,Amount\n02/03/2026,11\n02/06/2026,21\n"));
  await id("newer-file").waitFor();
  await assertBoard(app, [60]);
  await id("append-rows").click();
  await assertBoard(app, [64]);
  assert.deepEqual(await rowsInView(id("tile")), [["1", "60"], ["2", "64"]]);
  await id("undo").click();
  await id("replace-rows").click();
  await id("change").getByText("jan now holds feb.csv").waitFor();
  await assertBoard(app, [64]);
  assert.deepEqual(await rowsInView(id("tile")), [["2", "64"]]);
});

test("imported pins run on the imported table, through a reload too", async (t) => {
  const sender = await open(t);
  await sender.add({ ...SOUTH, name: "sales.csv" });
  await pin(sender, "total amount");
  await sender.id("workspace").click();
  const { name, bytes } = await sender.download(sender.id("export-workspace"));

  const app = await open(t);
  await app.add({ ...NORTH, name: "sales.csv" });
  await pin(app, "total amount");
  await app.add(csv(name, bytes));
  await assertBoard(app, [50, 300]);
  await app.id("keep").click();
  await app.saved();
  await app.page.reload();
  await app.saved();
  await app.id("replace-file").last().setInputFiles(csv("newer.csv", "Amount\n1\n2\n"));
  await assertBoard(app, [3, 300]);
});
