import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

import { chartOption, csv, open, openIn, rowsInView } from "./support/page.js";

const SHOP = csv("shop.csv", "City,Revenue\nOral,5\nTaraz,30\nOral,7\n");
const BY_CITY = [["Taraz", "30"], ["Oral", "12"]];
const LARGE = csv("large.csv", `n,word\n${Array.from({ length: 200_000 }, (_, n) => `${n},w${n}`).join("\n")}\n`);

/** All that the origin has stored, apart from the site's own files and the setting that `open` writes. */
function stored(page) {
  // Between saves, since one may remove a file that has just been listed.
  return page.evaluate(() => navigator.locks.request("asktab.saving", async () => {
    const found = [...Object.keys(localStorage).filter((it) => it !== "asktab.unfolded.1"), ...(await indexedDB.databases()).map(({ name }) => name)];
    for await (const folder of (await navigator.storage.getDirectory()).values()) {
      found.push(folder.name);
      for await (const file of folder.values()) found.push((await (await file.getFile()).text()).slice(0, 13));
    }
    return found;
  }));
}

async function keeping(t) {
  const app = await open(t);
  await app.add(SHOP);
  await app.ask("revenue by city");
  await app.id("keep").click();
  await app.saved();
  return app;
}

async function erase({ id }) {
  await id("workspace").click();
  await id("erase").click();
  await id("confirm-erase").click();
  await id("sample-en").waitFor();
}

/** Has the page start another worker, which reads every table's file again. */
async function restartEngine({ page, ask }) {
  const [worker] = page.workers();
  await Promise.all([worker.waitForEvent("close"), (async () => {
    await worker.evaluate(() => void setTimeout(() => { throw new Error("killed"); }));
    await ask("SELECT 1");
  })()]);
}

/** A file on disk that is too large for the tab to keep a copy of. Its figures add up to 70. */
function hugeFile(t) {
  const path = onDisk(t, "huge.csv", "");
  writeFileSync(path, `n,filler\n${`1,${"x".repeat(1e6)}\n`.repeat(70)}`);
  return path;
}

function onDisk(t, name, content) {
  const folder = mkdtempSync(join(tmpdir(), "asktab-"));
  t.after(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

async function tables({ id, saved }) {
  await saved();
  return id("table").locator("strong").allInnerTexts();
}

test("nothing is stored until the person agrees; then all survives a reload, until it is erased", async (t) => {
  const app = await open(t);
  const { page, id, ask } = app;
  await app.add(SHOP);
  const answer = await ask("revenue by city");
  await answer.getByTestId("pin").click();
  await answer.getByRole("button", { name: "Pie" }).click();
  await id("profile").click();
  await page.getByRole("group", { name: "Revenue" }).getByLabel("Synonyms").fill("loot");
  await id("apply-profile").click();
  assert.deepEqual(await stored(page), []);

  await id("keep").click();
  await app.saved();
  await page.reload();
  assert.deepEqual(await tables(app), ["shop"]);
  assert.deepEqual(await rowsInView(id("answer")), BY_CITY);
  assert.equal((await chartOption(id("answer"))).series[0].type, "pie");
  assert.deepEqual(await rowsInView(await ask("total loot")), [["42"]]);
  await id("open-board").click();
  assert.deepEqual(await rowsInView(id("tile")), BY_CITY);

  assert.ok((await stored(page)).includes("City,Revenue\n"));
  await id("remove-table").click();
  await id("table").waitFor({ state: "detached" });
  await id("tile").getByText(/earlier figures/).waitFor();
  await app.saved();
  assert.ok(!(await stored(page)).includes("City,Revenue\n"), "a removed table's file goes too");

  await id("language").selectOption("id");
  await erase(app);
  assert.deepEqual(await stored(page), []);
});

test("erasing takes a second, separate click, and every other tab says at once that it is not saved", async (t) => {
  const first = await keeping(t);
  const second = await openIn(t, first.context, first.url);
  await second.saved();
  await first.id("workspace").click();
  await first.id("erase").dblclick();
  await first.id("cancel-erase").click();
  assert.ok((await stored(first.page)).includes("City,Revenue\n"));
  await first.page.keyboard.press("Escape");

  await erase(first);
  await second.page.locator("[data-testid=workspace][data-state=off]").waitFor();
  assert.match(await second.id("keeping-remark").innerText(), /was erased/);
  await restartEngine(second);
  assert.deepEqual(await rowsInView(await second.ask("total revenue")), [["42"]]);
  assert.deepEqual(await stored(second.page), []);
});

test("a file that one tab replaces stays readable in another, and goes when no tab reads it", async (t) => {
  const first = await keeping(t);
  await first.add(hugeFile(t));
  await first.saved();
  const second = await openIn(t, first.context, first.url);
  await second.saved();
  await first.id("replace-file").first().setInputFiles(csv("march.csv", "City,Revenue\nAktau,1\nSemey,2\n"));
  await first.id("change").waitFor();
  await first.id("replace-file").last().setInputFiles(csv("small.csv", "n,m\n1,2\n3,4\n"));
  await first.id("change").nth(1).waitFor();
  await first.saved();
  await first.page.reload();
  await first.saved();

  await restartEngine(second);
  assert.deepEqual(await rowsInView(await second.ask("SELECT (SELECT sum(Revenue) FROM shop), sum(n) FROM huge")), [["42", "70"]]);
  await second.saved();
  await second.page.close();
  assert.deepEqual(await rowsInView(await first.ask("SELECT (SELECT sum(Revenue) FROM shop), sum(n) FROM huge")), [["3", "4"]]);
  await first.saved();
  assert.ok(!(await stored(first.page)).some((start) => start.startsWith("n,filler")));
});

test("a file that changes on disk is saved and exported as it was read, or named if it is too large for that", async (t) => {
  const app = await open(t);
  const { page, id, add, ask } = app;
  const [shop, huge] = [onDisk(t, "shop.csv", SHOP.buffer), hugeFile(t)];
  await add(shop);
  await add(huge);
  await ask("total revenue");
  for (const path of [shop, huge]) writeFileSync(path, "n,m\n1,2\n3,4\n");
  await id("keep").click();
  assert.match(await id("keeping-remark").innerText(), /huge\.csv has been changed.*Replace/);
  await id("workspace").click();
  await id("export-workspace").click();
  assert.match(await id("outcome").innerText(), /huge\.csv has been changed/);
  await page.keyboard.press("Escape");

  await id("replace-file").last().setInputFiles(huge);
  await app.saved();
  await id("workspace").click();
  assert.match((await app.download(id("export-workspace"))).bytes.toString(), /Taraz,30/);
  await page.reload();
  await app.saved();
  assert.deepEqual(await rowsInView(await ask("SELECT (SELECT sum(Revenue) FROM shop), sum(n) FROM huge")), [["42", "4"]]);
});

for (const [agrees, words] of [[true, /agreed never to clear/], [false, /may clear your saved work/]]) {
  test(`a browser with no createWritable saves, and the person hears that it ${agrees ? "will" : "may not"} keep the work`, async (t) => {
    const app = await open(t);
    await app.page.addInitScript((answer) => {
      delete FileSystemFileHandle.prototype.createWritable;
      navigator.storage.persist = async () => answer;
    }, agrees);
    await app.page.reload();
    await app.add(SHOP);
    await app.id("keep").click();
    assert.match(await app.id("persistence").innerText(), words);
    await app.saved();
    await app.page.reload();
    assert.deepEqual(await tables(app), ["shop"]);
    await app.id("workspace").click();
    assert.match(await app.id("persistence-state").innerText(), words);
  });
}

test("next month's file runs the board and the tables made from it again", async (t) => {
  const { id, add, ask } = await open(t);
  await add(SHOP);
  const answer = await ask("revenue by city");
  await answer.getByTestId("pin").click();
  await answer.getByTestId("export").click();
  await answer.getByTestId("derive").click();
  await id("table").nth(1).waitFor();
  await (await ask("SELECT count(*) AS cities FROM result")).getByTestId("pin").click();
  await id("open-board").click();
  const replace = (file) => id("replace-file").first().setInputFiles(file);

  await replace(csv("march.csv", "Revenue,City\n1,Aktau\n2,Semey\n4,Oral\n"));
  await id("tile").first().getByText(/Semey/).first().waitFor({ state: "attached" });
  await id("board").and(id("board").page().locator("[aria-busy=false]")).waitFor();
  assert.deepEqual(await rowsInView(id("tile")), [["Oral", "4"], ["Semey", "2"], ["Aktau", "1"], ["3"]]);

  await id("remove-table").first().click();
  assert.match(await id("problem").innerText(), /result is made from shop/);
  await replace(csv("april.csv", "City,Takings\nOral,1\n"));
  await id("tile").first().getByText(/earlier figures.*no column named "Revenue"/).waitFor();
  assert.match(await id("missing-table").innerText(), /result cannot be made/);
  await replace(csv("april.csv", "City,Revenue\nOral,1\nAktau,9\n"));
  await id("table").nth(1).waitFor();
  await id("tile").last().locator('td[title="2"]').waitFor({ state: "attached" });
  assert.equal(await id("missing-table").count(), 0);
});

test("two tabs lose none of each other's work, and say what happened", async (t) => {
  const first = await keeping(t);
  const second = await openIn(t, first.context, first.url);
  assert.match(await second.id("keeping-remark").innerText(), /another tab/);
  await second.saved();
  await second.add(csv("mine.csv", "a,b\n1,2\n3,4\n"));
  await second.ask("SELECT sum(a) FROM mine");
  await second.saved();
  await first.add(csv("mine.csv", "c,d\n5,6\n7,8\n"));
  assert.match(await first.id("keeping-remark").innerText(), /Another tab has saved/);
  await first.saved();

  await second.page.reload();
  assert.deepEqual((await tables(second)).sort(), ["mine", "mine_2", "shop"]);
  assert.equal(await second.id("answer").count(), 2);
});

test("a full disk keeps the earlier save and the work in the tab", async (t) => {
  const app = await keeping(t);
  const devtools = await app.context.newCDPSession(app.page);
  const limit = (quotaSize) => devtools.send("Storage.overrideQuotaForOrigin", { origin: new URL(app.url).origin, quotaSize });
  await limit(200_000);
  await app.add(LARGE);
  assert.match(await app.id("keeping-remark").innerText(), /disk is full/);
  assert.deepEqual(await rowsInView(await app.ask("SELECT count(*) FROM large")), [["200000"]]);
  const other = await openIn(t, app.context, app.url);
  assert.deepEqual(await tables(other), ["shop"]);

  await limit(1e9);
  await app.page.getByRole("button", { name: "Try again" }).click();
  await app.saved();
  await other.page.reload();
  assert.deepEqual(await tables(other), ["shop", "large"]);
});

/** Stops the `nth` write from now with half of its bytes written, until `goOn()`. */
function stallWrite(page, nth) {
  return page.evaluate((nth) => {
    const { postMessage } = Worker.prototype;
    Worker.prototype.postMessage = function (message) {
      if (!message?.folder || --nth !== 0) return postMessage.call(this, message);
      const { onmessage } = this;
      this.onmessage = () => {
        this.onmessage = onmessage;
        globalThis.goOn = () => postMessage.call(this, message);
      };
      postMessage.call(this, { ...message, content: message.content.slice(0, message.content.size / 2) });
    };
  }, nth);
}

async function stalled(page) {
  while (!(await page.evaluate(() => "goOn" in globalThis))) await page.waitForTimeout(20);
}

test("a tab that crashes while it writes a table, or either copy of the list, leaves a whole save", async (t) => {
  let app = await keeping(t);
  for (const [nth, names] of [[1, ["shop"]], [2, ["shop"]], [3, ["shop", "large"]]]) {
    await stallWrite(app.page, nth);
    await app.add(LARGE);
    await stalled(app.page);
    const crashed = app.page.waitForEvent("crash");
    (await app.context.newCDPSession(app.page)).send("Page.crash").catch(() => {});
    await crashed;
    app = await openIn(t, app.context, app.url);
    assert.deepEqual(await tables(app), names);
    assert.deepEqual(await rowsInView(app.id("answer")), BY_CITY);
    assert.equal((await stored(app.page)).some((start) => start.startsWith("n,word")), names.length > 1);
  }
});

test("a worker that is killed in mid-write loses nothing", async (t) => {
  const app = await keeping(t);
  await stallWrite(app.page, 1);
  await app.add(LARGE);
  await stalled(app.page);
  await restartEngine(app);
  await app.page.evaluate(() => globalThis.goOn());
  assert.deepEqual(await rowsInView(await app.ask("SELECT count(*) FROM large")), [["200000"]]);
  await app.saved();
  await app.page.reload();
  assert.deepEqual(await tables(app), ["shop", "large"]);
});

test("a workspace exports to one file and imports again, as does one of version 1", async (t) => {
  const sender = await open(t);
  await sender.id("files").setInputFiles("crates/workspace/tests/fixtures/workspace-v1.asktab");
  await sender.id("table").nth(1).waitFor();
  await sender.ask("SELECT max(Code) FROM shop");
  await sender.id("workspace").click();
  const { name, bytes } = await sender.download(sender.id("export-workspace"));

  const { id, ask } = await open(t);
  await id("files").setInputFiles(csv(name, bytes.subarray(0, -1)));
  assert.match(await id("problem").innerText(), /cut off/);
  await id("files").setInputFiles(csv(name, bytes));
  await id("table").nth(1).waitFor();
  assert.deepEqual(await rowsInView(id("answer")), [...BY_CITY, ["9"]]);
  assert.deepEqual(await rowsInView(await ask("SELECT * FROM totals")), BY_CITY);
  assert.match(await id("open-board").innerText(), /1/);
});

test("work that a newer release saved is left as it is", async (t) => {
  const app = await keeping(t);
  await app.page.evaluate(() => globalThis.asktab.storage.write("workspace.json", new Blob(['{"version":9}'])));
  const before = await stored(app.page);
  await app.page.reload();
  assert.match(await app.id("keeping-remark").innerText(), /newer Asktab/);
  await app.add(csv("other.csv", "a,b\n1,2\n3,4\n"));
  await app.id("keep").click();
  await app.id("keep").waitFor();
  assert.deepEqual(await stored(app.page), before);
});
