// Against a real Ollama, started here on a free port: `cargo xtask test --ollama`.
// The model is tiny. It proves the wire and the guard, and says nothing of accuracy.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { endpoint, home, run } from "./support/ollama.js";
import { open } from "./support/page.js";

const shops = join(home, "shops.csv");
writeFileSync(shops, "town,takings\nAstana,7\nAstana,4\nAlmaty,9\nAlmaty,6\n");
const QUESTION = "Write a query that selects the biggest takings from shops";

async function asktab(...words) {
  const command = run("cargo", ["run", "--quiet", "--bin", "asktab", "--", ...words, "--json"]);
  return JSON.parse((await command.catch((failure) => failure)).stdout);
}

for (const [provider, address] of [["ollama", endpoint], ["openai", `${endpoint}/v1`]]) {
  test(`in the page, the ${provider} client's reply goes through the guard`, async (t) => {
    const { id, add, configure, type, nextAnswer, page } = await open(t);
    page.setDefaultTimeout(600_000);
    await add(shops);
    await configure({ provider, endpoint: address });
    await id("list-models").click();
    await page.getByRole("button", { name: "tiny:latest" }).click();
    await id("save-settings").click();
    const answer = await nextAnswer(async () => {
      await type(QUESTION);
      // A loopback port may be a proxy, so only Ollama's own client goes unasked.
      if (provider === "openai") await id("approve").click();
    });
    await answer.getByTestId("trace").click();
    const trace = await answer.locator(".steps").innerText();
    t.diagnostic(trace);
    assert.match(trace, new RegExp(`Preparing the prompt.*\\s+${provider === "ollama" ? "samples" : "schema"}`));
    assert.match(trace, /Asking the model.*\d+ tokens in[^]*"sql"[^]*Running the query/);
  });

  test(`in the terminal, the ${provider} client lists, tests and names a missing model`, async () => {
    const choice = ["models", "--provider", provider, "--endpoint", address];
    assert.deepEqual((await asktab(...choice)).models, ["tiny:latest"]);
    assert.equal((await asktab(...choice, "--model", "tiny")).status, "answered");
    assert.match((await asktab(...choice, "--model", "absent")).text, /ollama pull absent|no model "absent"/);
  });
}

test("Ollama refuses a prompt past the model's context, and does not cut it", async () => {
  const wide = join(home, "wide.csv");
  const names = Array.from({ length: 1500 }, (_, index) => `measure ${index}`);
  writeFileSync(wide, `${names}\n${names.map(() => 1)}\n${names.map(() => 2)}\n`);
  const model = ["--provider", "ollama", "--endpoint", endpoint, "--model", "tiny", "--context", "60000"];
  const { text } = await asktab("ask", wide, "-q", QUESTION, "--no-resolver", ...model);
  assert.match(text, /do not fit the model's context/);
});

test("Ollama takes the form of a deep analysis's steps, and the findings stand whatever the model says", async () => {
  const question = ["--deep", "--steps", "2", "-q", "why did profit fall in 2026?"];
  const report = await asktab("ask", "target/sample/sales.csv", ...question, "--provider", "ollama", "--endpoint", endpoint, "--model", "tiny");
  assert.deepEqual(report.drivers[0].segment, { Category: "Electronics" });
  assert.ok(report.steps.length > 3, report.text);
});
