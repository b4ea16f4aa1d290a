// Getting a model onto the device. The hub is a stand-in, and its file is no real model.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";

import { csv, open, rowsInView } from "./support/page.js";

const PART = 32 << 20;
const WEIGHTS = Buffer.concat([Buffer.from("GGUF"), Buffer.alloc(PART + 1000, 7)]);
const gguf = (buffer) => ({ name: "own.gguf", mimeType: "application/octet-stream", buffer });

/** Gives the first byte of each part that was asked for. */
async function hub(context, { content = WEIGHTS, breaksAt }) {
  const [starts, headers] = [[], { "access-control-allow-origin": "*" }];
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${createHash("sha256").update(WEIGHTS).digest("hex")}\nsize ${WEIGHTS.length}\n`;
  await context.route("https://huggingface.co/**", (route) => {
    if (route.request().url().includes("/raw/")) return route.fulfill({ headers, body: pointer });
    const [start, last] = route.request().headers().range.match(/\d+/g).map(Number);
    starts.push(start);
    return starts.length === breaksAt ? route.abort() : route.fulfill({ status: 206, headers, body: content.subarray(start, last + 1) });
  });
  return starts;
}

test("a download waits for a click, goes on after a break, and is in the ledger", async (t) => {
  const { page, context, id, configure, foreignRequests } = await open(t);
  const starts = await hub(context, { breaksAt: 2 });
  await configure({ provider: "device" });
  await id("download-model").waitFor();
  assert.deepEqual(foreignRequests(), []);
  await id("download-model").click();
  await id("connection").filter({ hasText: "broke off" }).waitFor();
  assert.equal(await id("device-model").count(), 0);
  await id("download-model").click();
  await page.locator("[data-testid=device-model]:checked").waitFor();
  assert.deepEqual(starts, [0, PART, PART]);
  await id("save-settings").click();
  await id("ledger").click();
  await page.getByText("huggingface.co/Qwen").first().waitFor();
});

test("a download that differs from the hub's checksum is not kept", async (t) => {
  const { context, id, configure } = await open(t);
  await hub(context, { content: Buffer.alloc(WEIGHTS.length) });
  await configure({ provider: "device" });
  await id("download-model").click();
  await id("connection").filter({ hasText: "checksum" }).waitFor();
  assert.equal(await id("device-model").count(), 0);
});

test("the host can forbid the download, and a file is still taken", async (t) => {
  const { id, configure } = await open(t, { site: { "config.json": '{"model_downloads": false, "remote_models": false}' } });
  await configure({ provider: "device" });
  await id("model-file").setInputFiles(gguf(Buffer.from("GGUF and no more")));
  await id("device-model").waitFor();
  assert.equal(await id("download-model").isVisible(), false);
});

test("a file that is no model is named as such, and the built-in parser carries on", async (t) => {
  const { id, add, ask, configure, foreignRequests } = await open(t);
  await add(csv("shops.csv", "town,revenue\nAstana,7\nAlmaty,9\n"));
  await configure({ provider: "device" });
  await id("model-file").setInputFiles(gguf(Buffer.from("town,revenue")));
  await id("connection").filter({ hasText: "not in the GGUF format" }).waitFor();
  await id("model-file").setInputFiles(gguf(Buffer.from("GGUF and no more")));
  await id("device-model").waitFor();
  await id("save-settings").click();
  assert.match(await (await ask("which of the shops has the most zing?")).innerText(), /The model on this device stopped\. .*damaged/);
  assert.deepEqual(await rowsInView(await ask("total revenue")), [["16"]]);
  assert.deepEqual(foreignRequests(), []);
});
