import assert from "node:assert/strict";
import { test } from "node:test";

import { compare } from "../differential/compare.js";
import { open } from "./support/page.js";
import { openTapped } from "./support/worker.js";

test("2,000 seeded random queries give DuckDB's rows", async (t) => {
  const { page, url } = await open(t);
  await openTapped(page, url);
  const others = [];
  for await (const outcome of compare(page, [...Array(20).keys()])) if (outcome.verdict !== "agreed") others.push(outcome);
  assert.deepEqual(others.filter(({ verdict }) => verdict !== "overflowed"), []);
  assert.ok(others.length < 60, `${others.length} overflowed, and so were not compared`);
});
