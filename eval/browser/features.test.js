import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

import { writeCustomers } from "../bench/data.js";
import { chartOption, open } from "./support/page.js";

function customers(t, rows) {
  const folder = mkdtempSync(join(tmpdir(), "asktab-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const files = ["train.csv", "events.csv"].map((name) => join(folder, name));
  return { files, averages: writeCustomers(...files, rows) };
}

test("a planted aggregate is found by code that comes at need, and is added to the file", async (t) => {
  const { page, id, add, nextAnswer, download, saved, foreignRequests } = await open(t);
  const { files, averages } = customers(t, 1_000);
  let fetches = 0;
  await page.route(/split_learner/, (route) => route.continue((fetches++, {})));
  await add(...files);
  await id("predict").first().click();
  assert.equal(fetches, 0);
  const answer = await nextAnswer(() => id("find-features").click());
  assert.match(await id("feature").first().innerText(), /events_avg_amount the average of amount over the linked rows in events before reviewed/);
  assert.ok((await chartOption(answer)).labels.includes("events_avg_amount"));

  await id("keep").click();
  await saved();
  await page.reload();
  await id("table").nth(1).waitFor();
  const [before, after] = [readFileSync(files[0]), (await download(id("train.csv"))).bytes].map((it) => it.toString().trim().split("\n").slice(1));
  assert.equal(after.length, before.length);
  for (const [at, line] of after.entries()) {
    assert.ok(line.startsWith(`${before[at]},`), line);
    assert.ok(Math.abs(line.slice(before[at].length).split(",")[1] - averages[at]) < 1e-9, line);
  }
  assert.deepEqual([fetches, foreignRequests()], [1, []]);
});

test("Cancel keeps the best so far", async (t) => {
  const { page, id, add, type } = await open(t);
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route(/split_learner/, (route) => released.then(() => route.continue()));
  await add(...customers(t, 1_000).files);
  await Promise.all([page.waitForRequest(/split_learner/), type("what predicts churn?")]);
  await id("cancel").click();
  release();
  assert.match(await id("answer").innerText(), /strongest signs of churn = 1: events_avg_amount[^]*stopped early/);
});
