// A real model inside the tab: `cargo xtask test --ollama`, since Ollama converts it to GGUF.

import assert from "node:assert/strict";
import { linkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { launchWithProfile } from "./support/chromium.js";
import { gguf, home } from "./support/ollama.js";
import { csv, openIn } from "./support/page.js";
import { serveSite } from "./support/servers.js";

test("a model from a file answers with the network off, after a reload", async (t) => {
  // A private window keeps its files in memory, and has no room for a model.
  const context = await launchWithProfile(join(home, "profile"));
  const { page, id, add, configure, ask, foreignRequests } = await openIn(t, context, await serveSite(t));
  page.setDefaultTimeout(900_000);
  const shops = csv("shops.csv", "town,takings\nAstana,7\nAstana,4\nAlmaty,9\nAlmaty,6\n");
  await add(shops);
  await page.evaluate(() => navigator.serviceWorker.ready);
  linkSync(gguf, join(home, "tiny.gguf"));
  await configure({ provider: "device" });
  await id("model-file").setInputFiles(join(home, "tiny.gguf"));
  await page.locator("[data-testid=device-model]:checked").waitFor();
  await id("save-settings").click();

  await context.setOffline(true);
  await page.reload();
  await add(shops);
  const answer = await ask("Write a query that selects the biggest takings from shops");
  await answer.getByTestId("trace").click();
  const trace = await answer.locator(".steps").innerText();
  t.diagnostic(trace);
  assert.match(trace, /Asking the model[^]*"sql": "SELECT [^]*Running the query/);
  // The model is too small to be right. This shows that its query ran.
  assert.match(await answer.getByTestId("answer-sql").textContent(), /FROM "shops"/);
  assert.deepEqual(foreignRequests(), []);
});
