import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

import { launchWithProfile } from "./support/chromium.js";
import { csv, openIn, rowsInView } from "./support/page.js";
import { SITE, serveSite } from "./support/servers.js";

const SHOP = csv("shop.csv", "City,Revenue\nOral,5\nTaraz,30\n");

/** A first visit, with a server that `stop` ends for good. Its `files` can be changed meanwhile. */
async function visit(t) {
  const [files, stops, profile] = [{}, [], mkdtempSync(join(tmpdir(), "asktab-"))];
  const url = await serveSite({ after: (stop) => stops.push(stop) }, files);
  const app = await openIn(t, await launchWithProfile(profile), url);
  t.after(() => [stops[0](), rmSync(profile, { recursive: true })]);
  await app.page.evaluate(() => navigator.serviceWorker.ready.then(() => {}));
  return { ...app, files, stop: stops[0] };
}

test("after one visit it can be installed, and works with no network", async (t) => {
  const { page, context, id, add, ask, saved, download, stop } = await visit(t);
  const devtools = await context.newCDPSession(page);
  assert.deepEqual((await devtools.send("Page.getInstallabilityErrors")).installabilityErrors, []);
  await add(SHOP);
  await id("keep").click();
  await saved();
  stop();
  await page.reload();
  await saved();
  assert.deepEqual(await rowsInView(await ask("total revenue")), [["35"]]);
  await id("export").click();
  assert.match((await download(id("export-csv"))).bytes.toString(), /35/);
});

test("an update, even one that is half uploaded, never mixes two builds", async (t) => {
  const { page, add, ask, files, stop } = await visit(t);
  const old = readdirSync(SITE).find((name) => name.startsWith("build-"));
  const renamed = (file) => readFileSync(join(SITE, file), "utf8").replaceAll(old, "build-new");
  const buildsInUse = async () => {
    await add(SHOP);
    assert.deepEqual(await rowsInView(await ask("total revenue")), [["35"]]);
    const loaded = await page.evaluate(() => performance.getEntriesByType("resource").map(({ name }) => name));
    return [...new Set(loaded.flatMap((address) => address.match(/build-\w+/) ?? []))];
  };
  const update = () =>
    page.evaluate(async () => {
      const { installing } = await (await navigator.serviceWorker.ready).update();
      while (installing?.state === "installing") await new Promise((next) => (installing.onstatechange = next));
      return installing?.state;
    });

  files["offline.js"] = renamed("offline.js");
  assert.equal(await update(), "redundant");
  await page.reload();
  assert.deepEqual(await buildsInUse(), [old]);

  for (const file of readdirSync(join(SITE, old), { recursive: true }).filter((name) => /\.|[A-Z]/.test(name))) {
    files[`build-new/${file}`] = readFileSync(join(SITE, old, file));
  }
  files["index.html"] = renamed("index.html");
  await page.reload();
  assert.deepEqual(await buildsInUse(), ["build-new"]);
  await update();
  stop();
  await page.reload();
  assert.equal((await buildsInUse()).length, 1);
});
