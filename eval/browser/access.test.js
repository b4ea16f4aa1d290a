// The main flow by keyboard alone in both browsers, and axe-core on every screen.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import axe from "axe-core";
import puppeteer from "puppeteer-core";

import { SALES, csv, open, readSample, totals } from "./support/page.js";
import { serveSite } from "./support/servers.js";

/** Playwright drives only its own build of Firefox, and Puppeteer the one that people have. */
async function firefoxPage(t) {
  const browser = await puppeteer.launch({ browser: "firefox", executablePath: process.env.ASKTAB_FIREFOX, protocolTimeout: 240_000 });
  t.after(() => browser.close());
  const page = await browser.newPage();
  await page.goto(await serveSite(t));
  return page;
}

/** Uses only what both drivers have, and nothing that needs `eval` in the page. */
async function mainFlow(page) {
  const texts = (selector) => page.evaluate((it) => [...document.querySelectorAll(it)].map((found) => found.value || found.title || found.textContent), selector);
  async function until(selector) {
    for (let tries = 0; (await texts(selector)).length === 0; tries++) {
      assert.ok(tries < 2400, `no ${selector}`);
      await new Promise((resolve) => setTimeout(resolve, 100));
    }
    return texts(selector);
  }
  async function tabTo(id, key = "Enter") {
    await until(`[data-testid=${id}]`);
    const place = () => page.evaluate((id) => {
      const [wanted, focused] = [document.querySelector(`[data-testid=${id}]`), document.activeElement];
      return wanted === focused ? 0 : wanted.compareDocumentPosition(focused) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1;
    }, id);
    for (let presses = 0, way; (way = await place()); presses++) {
      assert.ok(presses < 80, `Tab never reaches ${id}`);
      if (way < 0) await page.keyboard.down("Shift");
      await page.keyboard.press("Tab");
      await page.keyboard.up("Shift");
    }
    if (key) await page.keyboard.press(key);
  }
  const expected = [...totals(readSample(SALES), (row) => row.City, "Revenue")].sort((a, b) => b[1] - a[1]).flat().map(String);
  const cells = "[data-testid=answer] tbody td:not(.place)";

  await tabTo("sample-en");
  await tabTo("question", null);
  await page.keyboard.type("revenue by city\n");
  assert.deepEqual(await until(cells), expected);
  await until("[data-testid=answer-chart] canvas");
  await tabTo("pin");
  await tabTo("share");
  const [link] = await until("[data-testid=share-link]");
  await page.keyboard.press("Escape");
  await tabTo("keep");
  await until("[data-state=saved]");

  await page.reload();
  await until("[data-state=saved]");
  assert.deepEqual(await until(cells), expected);
  await tabTo("open-board");
  await until("[data-testid=tile] canvas");
  await page.evaluate((link) => location.assign(link), link);
  await until("[data-testid=answer] ~ [data-testid=answer] canvas");
  assert.deepEqual(await texts(cells), [...expected, ...expected]);
}

test("the main flow by keyboard alone, in Chromium", async (t) => mainFlow((await open(t)).page));
test("the main flow by keyboard alone, in Firefox", async (t) => mainFlow(await firefoxPage(t)));

for (const colorScheme of ["light", "dark"]) {
  test(`axe-core finds nothing serious on any screen, ${colorScheme}`, async (t) => {
    const { page, id, add, ask, url } = await open(t, { colorScheme });
    async function check(screen) {
      await page.evaluate(axe.source);
      const { violations } = await page.evaluate(() => globalThis.axe.run());
      const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
      assert.deepEqual(serious.map(({ id, nodes }) => `${id}: ${nodes[0].html}`), [], screen);
    }
    await id("sample-en").waitFor();
    await check("welcome");
    await add(SALES);
    await check("tables");
    const answer = await ask("revenue by city");
    for (const control of ["pin", "export", "trace", "edit-sql"]) await answer.getByTestId(control).click();
    await id("sql-editor").fill("SELECT 'a', sum(1) -- b\nFROM sa");
    await check("answer");
    for (const dialog of ["workspace", "ledger", "settings", "reading", "profile", "edit-chart", "share"]) {
      await id(dialog).click();
      if (dialog === "settings") await id("provider").selectOption("openai");
      if (dialog === "edit-chart") await id("add-filter").click();
      await check(dialog);
      await page.keyboard.press("Escape");
    }
    await (await ask("why did profit fall in 2026")).getByTestId("step").nth(1).locator("summary").first().click();
    await check("deep analysis");
    await id("open-board").click();
    await check("board");
    await id("new-board").click();
    await id("board-title").fill("Second");
    await id("board-title").press("Enter");
    await id("make-dashboard").click();
    await id("change").nth(3).waitFor();
    await check("dashboard");
    await id("open-grid").click();
    await id("filter-column").nth(2).click();
    await id("column-filter").getByRole("checkbox").first().check();
    await check("grid");
    await id("close-grid").click();
    await id("report").click();
    await id("section-edit").first().click();
    await check("report");
    await id("files").setInputFiles("crates/documents/tests/fixtures/travel.md");
    await id("table").nth(1).waitFor();
    await (await ask("when must I hand in my receipts?")).getByTestId("citation").first().waitFor();
    await check("passages");
    await id("remove-table").last().click();
    await id("table").nth(1).waitFor({ state: "detached" });
    await id("remove-table").click();
    await id("table").waitFor({ state: "detached" });
    await add(csv("other.csv", "a,b\nx,1\ny,2\n"));
    await page.goto(`${url}#${readFileSync("crates/workspace/tests/fixtures/link-v1.txt", "utf8").trim()}`);
    await id("run-link").waitFor();
    await check("link");
  });
}
