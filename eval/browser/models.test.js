import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";

import { csv, open, rowsInView } from "./support/page.js";
import { geminiStream, proposal, standIn } from "./support/servers.js";

const SHOPS = csv("shops.csv", "Town,Takings\nZorbaville,7311\nZorbaville,4229\nQuuxburg,9157\nQuuxburg,6043\n");
const QUESTION = "how lopsided are the takings in Zorbaville";
const SPREAD = "SELECT max(takings) - min(takings) AS spread FROM shops WHERE town = $1";
const KEY = "secret-key-123";

async function withGemini(t, reply, options) {
  const gemini = await standIn(t, reply ?? ((_request, response) => geminiStream(response, proposal(SPREAD))));
  const app = await open(t, options);
  await app.add(SHOPS);
  await app.configure({ provider: "gemini", endpoint: gemini.origin, key: KEY, model: "gemini-flash-latest" });
  await app.id("save-settings").click();
  const askAndApprove = (question) =>
    app.nextAnswer(async () => {
      await app.type(question);
      await app.id("approve").click();
    });
  return { ...app, gemini, askAndApprove };
}

test("Gemini is shown the question and the schema only, and only after the person has seen it", async (t) => {
  const { page, id, type, ask, nextAnswer, gemini } = await withGemini(t);
  const withheld = await nextAnswer(async () => {
    await type(QUESTION);
    await id("withhold").click();
  });
  assert.match(await withheld.innerText(), /not sent/);
  await type(QUESTION);
  const shown = await id("request").textContent();
  assert.equal(gemini.requests.length, 0);

  const answer = await nextAnswer(() => id("approve").click());
  assert.deepEqual(await rowsInView(answer), [[String(7311 - 4229)]]);
  assert.match(await answer.innerText(), /'Zorbaville'[^]*gemini-flash-latest/);
  const [{ url, headers, body }] = gemini.requests;
  assert.equal(url, "/v1beta/models/gemini-flash-latest:streamGenerateContent?alt=sse");
  assert.equal(headers["x-goog-api-key"], KEY);
  assert.match(body, /takings in \$1/);
  assert.ok(shown.endsWith(body));

  await ask("and how lopsided in Quuxburg");
  assert.equal(gemini.requests.length, 2);
  for (const request of gemini.requests) assert.doesNotMatch(request.body, /zorba|quux|7311|4229|9157|6043|3082/i);

  await id("ledger").click();
  await id("request").first().waitFor({ state: "attached" });
  const ledger = (await id("request").allTextContents()).reverse();
  assert.deepEqual(ledger.map((entry) => entry.split("\n\n")[1]), gemini.requests.map((request) => request.body));
  assert.ok(!ledger.join().includes(KEY));
  assert.ok(!(await page.evaluate(() => JSON.stringify(localStorage))).includes(KEY));
});

test("new names are shown before they are first sent", async (t) => {
  const { page, add, type, askAndApprove, gemini } = await withGemini(t);
  await askAndApprove(QUESTION);
  await add(csv("staff.csv", "Aigerim,Salary\nBolat,1\nDana,2\n"));
  await type(QUESTION);
  assert.match(await page.locator("dialog[open] .notice").innerText(), /staff, Aigerim, Salary$/);
  assert.equal(gemini.requests.length, 1);
});

test("a model's hostile SQL is refused, and the conversation carries on", async (t) => {
  const { ask, askAndApprove } = await withGemini(t, (_request, response) =>
    geminiStream(response, proposal("DROP TABLE shops")),
  );
  assert.match(await (await askAndApprove(QUESTION)).innerText(), /Only a query that reads/);
  assert.deepEqual(await rowsInView(await ask("total takings")), [[String(7311 + 4229 + 9157 + 6043)]]);
});

test("a reply streams into the card, and Cancel ends the request", async (t) => {
  let closed;
  const { id, type, nextAnswer } = await withGemini(t, (_request, response) => {
    closed = once(response, "close");
    response.write(`data: ${JSON.stringify({ candidates: [{ content: { parts: [{ text: "half a rep" }] } }] })}\n\n`);
  });
  await type(QUESTION);
  await id("approve").click();
  await id("working").getByText("half a rep").waitFor();
  assert.match(await (await nextAnswer(() => id("cancel").click())).innerText(), /Cancelled/);
  await closed;
});

test("the page, the worker and the model's frame cannot reach a second server", async (t) => {
  const { page, askAndApprove, gemini } = await withGemini(t);
  await askAndApprove(QUESTION);
  const other = await standIn(t);
  const tryFetch = (url) => fetch(url).then(() => "reached", () => "blocked");
  const [worker] = page.workers();
  const frame = page.frames().find((it) => it.url().endsWith("model-frame.html"));
  for (const place of [page, worker, frame]) assert.equal(await place.evaluate(tryFetch, other.origin), "blocked");
  for (const place of [page, worker]) assert.equal(await place.evaluate(tryFetch, gemini.origin), "blocked");
  assert.deepEqual(other.requests, []);

  // The same fetch gets through where the policy allows it, so the blocks above are the policy's.
  assert.equal(await frame.evaluate(tryFetch, gemini.origin), "reached");
  const policy = await page.locator("meta[http-equiv]").getAttribute("content");
  assert.doesNotMatch(policy, /'unsafe-(eval|inline)'/);
});

test("a key is stored only on request, and settings of format 1 open whole", async (t) => {
  const { page, id } = await open(t);
  const stored = {
    provider: "openai", endpoint: "http://127.0.0.1:1/v1", model: "m", key: KEY, keeps_key: true, level: "summaries",
    context_tokens: 9000, timeout_seconds: 30, candidates: 3, self_check: true,
  };
  const read = () => page.evaluate(() => JSON.parse(localStorage.getItem("asktab.model.1")));
  await page.evaluate((json) => localStorage.setItem("asktab.model.1", json), JSON.stringify(stored));
  await page.reload();
  await id("settings").click();
  assert.equal(await id("key").inputValue(), KEY);
  await id("keep-key").uncheck();
  await id("save-settings").click();
  assert.deepEqual(await read(), { ...stored, key: "", keeps_key: false });
});

test("a key, a level and allowed words stay with their origin when the endpoint is edited", async (t) => {
  const listing = (_request, response) => response.end(JSON.stringify({ data: [{ id: "m" }] }));
  const [first, second] = [await standIn(t, listing), await standIn(t, listing)];
  const { page, id, configure } = await open(t);
  await configure({
    provider: "openai", endpoint: first.origin, key: KEY, model: "m", "allowed-words": "Zorba", level: "samples",
  });
  await id("keep-key").check();
  await id("save-settings").click();
  await page.reload();
  await id("settings").click();
  const given = async () => [
    await id("key").inputValue(),
    await page.locator("input[name=level]:checked").getAttribute("value"),
    await id("allowed-words").inputValue(),
  ];
  const listModels = (server) =>
    Promise.all([
      page.waitForResponse((it) => it.url().startsWith(`${server.origin}/`) && it.request().method() === "GET"),
      id("list-models").click(),
    ]);

  await id("endpoint").fill(`${first.origin}/v1`);
  await listModels(first);
  assert.deepEqual(await given(), [KEY, "samples", "Zorba"]);
  assert.equal(first.requests.at(-1).headers.authorization, `Bearer ${KEY}`);

  await id("endpoint").fill(`${second.origin}/v1`);
  await listModels(second);
  assert.deepEqual(await given(), ["", "schema", ""]);
  assert.deepEqual(second.requests.map((it) => it.headers.authorization), [undefined]);
  await id("save-settings").click();
  const { key, level } = await page.evaluate(() => JSON.parse(localStorage.getItem("asktab.model.1")));
  assert.deepEqual([key, level], ["", null]);
});

test("a misspelt cell is kept from the model, until the person allows the word", async (t) => {
  const { id, ask, askAndApprove, gemini } = await withGemini(t);
  const answer = await askAndApprove("how lopsided are the takings in zorbavile");
  assert.deepEqual(await rowsInView(answer), [[String(7311 - 4229)]]);
  assert.match(await answer.innerText(), /not shown “zorbavile”/);
  assert.doesNotMatch(gemini.requests[0].body, /zorba/i);

  await id("settings").click();
  await id("allowed-words").fill("zorbavile");
  await id("save-settings").click();
  await ask("is zorbavile as lopsided as Quuxburg");
  assert.match(gemini.requests[1].body, /is zorbavile as lopsided as \$1/);
});

test("the host's configuration overrides stored settings", async (t) => {
  const gemini = await standIn(t, (_request, response) => geminiStream(response, proposal(SPREAD)));
  const settings = JSON.stringify({ provider: "gemini", endpoint: gemini.origin, model: "m", level: "samples" });
  const openWith = async (config) => {
    const app = await open(t, { site: { "config.json": config } });
    await app.page.evaluate((json) => localStorage.setItem("asktab.model.1", json), settings);
    await app.page.reload();
    await app.add(SHOPS);
    return app;
  };
  for (const config of ['{"remote_models": false}', '{"remote_modles": false}']) {
    const { ask } = await openWith(config);
    assert.match(await (await ask(QUESTION)).innerText(), /only models that run on this computer/);
  }
  assert.equal(gemini.requests.length, 0);

  for (const [level, showsCells] of [["schema", false], ["samples", true]]) {
    const { id, type, nextAnswer } = await openWith(`{"max_disclosure": "${level}"}`);
    await type(QUESTION);
    await nextAnswer(() => id("approve").click());
    assert.equal(gemini.requests.at(-1).body.includes("Quuxburg"), showsCells);
  }
});

test("the connection test names the origin that Ollama must allow", async (t) => {
  const ollama = await standIn(t, (_request, response) => {
    response.removeHeader("access-control-allow-origin");
    response.writeHead(403).end();
  });
  const { page, id, configure } = await open(t);
  await configure({ provider: "ollama", endpoint: ollama.origin, model: "m" });
  await id("test-connection").click();
  const advice = await id("connection").filter({ hasText: "OLLAMA_ORIGINS" }).innerText();
  assert.ok(advice.includes(`OLLAMA_ORIGINS=${new URL(page.url()).origin} `), advice);
});
