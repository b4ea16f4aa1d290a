// The release archive, unpacked outside the checkout, before a real MariaDB: `cargo xtask test --databases`.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { after, test } from "node:test";

import { PASSWORD, startCompanion, startDatabase, until } from "./support/companion.js";
import { chartOption, csv, open, openIn, rowsInView } from "./support/page.js";

const folder = mkdtempSync(`${tmpdir()}/asktab-release-`);
after(() => rmSync(folder, { recursive: true }));
execFileSync("tar", ["-xzf", process.env.ASKTAB_ARCHIVE, "-C", folder, "--strip-components=1"]);
const serve = (t, ...words) => startCompanion(t, `${folder}/asktab`, words, folder);

const database = await startDatabase({ after }, "mysql");
database.execute(`
  CREATE TABLE clients (id int PRIMARY KEY, city varchar(20));
  CREATE TABLE invoices (id int PRIMARY KEY, payer int, amount decimal(9, 2), spot point, FOREIGN KEY (payer) REFERENCES clients (id));
  INSERT INTO clients VALUES (1, 'Almaty'), (2, 'Astana'), (3, 'Almaty');
  INSERT INTO invoices (id, payer, amount) VALUES (1, 1, 10.25), (2, 3, 20.5), (3, 2, 5), (4, 2, 7);
  CREATE TABLE ticks AS SELECT seq AS tick FROM seq_1_to_6000;
  CREATE TABLE memos (memo text);`);

test("the page answers from a database, says where, and is told no password", async (t) => {
  const companion = await serve(t, "--database", database.url);
  const { page, id, ask, download, foreignRequests } = await open(t, { url: companion.url });
  const replies = [];
  page.on("response", (reply) => reply.url().includes("/sessions/") && replies.push(reply.text().catch(() => "")));
  assert.match(await id("place").innerText(), /^On MariaDB 127\.0\.0\.1:\d+\/shop\. Queries run there.* The connection is not encrypted\.$/);

  const answer = await ask("total amount by city");
  assert.deepEqual(await rowsInView(answer), [["Almaty", "30.75"], ["Astana", "12"]]);
  assert.deepEqual((await chartOption(answer)).labels, ["Almaty", "Astana"]);
  assert.match(await answer.getByTestId("ran").innerText(), /^Ran on MariaDB/);
  assert.match(await answer.getByTestId("server-sql").textContent(), /FROM `shop`\.`invoices`/);
  await answer.getByTestId("share").click();
  const seen = [await answer.getByTestId("share-link").inputValue(), page.url(), await page.content(), ...(await Promise.all(replies))].join();
  assert.ok(!seen.includes(new URL(companion.url).searchParams.get("token")));
  assert.ok(!(seen + companion.printed()).includes(PASSWORD));
  assert.deepEqual(foreignRequests(), []);

  await page.keyboard.press("Escape");
  const ticks = id("table").filter({ hasText: "ticks" });
  await ticks.locator("summary").first().click();
  await ticks.locator(".spark i").first().waitFor();
  const long = await ask("SELECT tick FROM ticks");
  await long.getByTestId("export").click();
  const { bytes } = await download(long.getByRole("button", { name: "CSV" }));
  assert.equal(bytes.toString().trim().split("\n").length, 6_001);
});

test("Cancel stops the query on the server, and a dropped file outlasts it", async (t) => {
  const { page, id, ask, add, type } = await open(t, { url: (await serve(t, "--database", database.url, "--time-limit", "3600")).url });
  await id("table").nth(3).waitFor();
  await add(csv("goals.csv", "team,goal\nA,3\nB,4\n"));
  const running = () => database.execute("SELECT id FROM information_schema.processlist WHERE user = 'reader' AND info LIKE '%ticks%';");
  await type("SELECT max(a.tick + b.tick + c.tick) FROM ticks a, ticks b, ticks c");
  await until(running);
  await page.getByRole("button", { name: "Cancel" }).click();
  await until(() => !running());
  await id("answer").waitFor();

  const answer = await ask("SELECT sum(goal) FROM goals");
  assert.deepEqual(await rowsInView(answer), [["7"]]);
  assert.equal(await answer.getByTestId("ran").innerText(), "Ran on this computer, in the companion");
});

test("a file is read in place, and a page without the token or the companion says what to do", async (t) => {
  writeFileSync(`${folder}/sales.csv`, "city,revenue\nAlmaty,3\nAstana,4\nAlmaty,5\n");
  const companion = await serve(t, "--in-place", "sales.csv");
  const stranger = await open(t, { url: new URL(companion.url).origin });
  await stranger.page.getByText("Open the whole address").waitFor();
  assert.equal(await stranger.id("table").count(), 0);

  const { id, ask } = await openIn(t, stranger.context, companion.url);
  assert.match(await id("place").innerText(), /^In the file sales\.csv/);
  assert.deepEqual(await rowsInView(await ask("total revenue in Almaty")), [["8"]]);
  await companion.stop();
  assert.match(await (await ask("total revenue")).innerText(), /The companion does not answer/);
});

test("a program with no page beside it serves the site's archive, and keeps it", async (t) => {
  mkdirSync(`${folder}/alone`);
  copyFileSync(`${folder}/asktab`, `${folder}/alone/asktab`);
  writeFileSync(`${folder}/alone/sales.csv`, "city,revenue\nAlmaty,3\nAstana,4\n");
  const start = (...words) => startCompanion(t, `${folder}/alone/asktab`, ["sales.csv", ...words], `${folder}/alone`, { XDG_CACHE_HOME: `${folder}/cache` });
  await assert.rejects(start("--site", process.env.ASKTAB_ARCHIVE), /not the site's archive/);
  await assert.rejects(start("--site", "sales.csv"), /no whole \.tar\.gz archive/);
  await (await start("--site", process.env.ASKTAB_SITE_ARCHIVE)).stop();
  writeFileSync(`${folder}/cache/asktab/${readdirSync(`${folder}/cache/asktab`)[0]}/kept.txt`, "kept");

  const { url } = await start();
  assert.equal(await (await fetch(new URL("/kept.txt", url))).text(), "kept");
  const { ask } = await open(t, { url });
  assert.deepEqual(await rowsInView(await ask("total revenue")), [["7"]]);
});
