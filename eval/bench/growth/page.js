// Times each feature of the page, from a click or Enter until its result is painted.

import assert from "node:assert/strict";

import { asktab } from "../engines.js";
import { freshPage } from "../stage.js";
import { QUESTIONS } from "./questions.js";

/**
 * @typedef {import("playwright-core").Page} Page
 * @typedef {Record<string, (page: Page, folder: string) => Promise<unknown>>} Steps
 */

const PATIENCE_MS = 90_000;

/** It looks at each frame, where a locator's wait would look only twice a second.
 * @param {Page} page @param {string} selector @param {number} count */
function until(page, selector, count = 1) {
  return page.evaluate(async ({ selector, count, patience }) => {
    const end = performance.now() + patience;
    while (document.querySelectorAll(selector).length < count) {
      const problem = document.querySelector("[data-testid=problem]");
      if (problem || performance.now() > end) throw new Error(problem?.textContent ?? `No ${selector} came.`);
      await new Promise(requestAnimationFrame);
    }
  }, { selector, count, patience: PATIENCE_MS });
}

/** @param {Page} page @param {string} id of what `act` adds @param {() => Promise<unknown>} act */
async function adding(page, id, act) {
  const count = await page.getByTestId(id).count();
  await act();
  await until(page, `[data-testid=${id}]`, count + 1);
  return page.getByTestId(id).nth(count);
}

/** @param {string} question @returns {Steps[string]} */
const ask = (question) => async (page) => {
  await page.getByTestId("question").fill(question);
  const answer = await adding(page, "answer", () => page.getByTestId("question").press("Enter"));
  assert.equal(await answer.getAttribute("data-status"), "answered", question);
};

/** @param {string} id of what is busy meanwhile @param {Steps[string]} act @returns {Steps[string]} */
const busy = (id, act) => async (page, folder) => {
  await act(page, folder);
  await page.evaluate(() => new Promise(requestAnimationFrame));
  await until(page, `[data-testid=${id}][aria-busy=false]`);
};

/** @param {...string} ids @returns {Steps[string]} */
const click = (...ids) => async (page) => {
  for (const id of ids) await page.getByTestId(id).last().click();
};

/** @param {...string} ids @returns {Steps[string]} */
const download = (...ids) => async (page, folder) => {
  const [file] = await Promise.all([page.waitForEvent("download"), click(...ids)(page, folder)]);
  assert.equal(await file.failure(), null);
};

/** @param {string} files @returns {Steps[string]} */
const load = (files) => async (page, folder) => {
  const paths = files.split(" ").map((name) => `${folder}/${name}`);
  await page.getByTestId("files").setInputFiles(paths);
  await until(page, "[data-testid=table], [data-testid=document]", paths.length);
};

/** Each starts in a fresh tab that has these files. @type {[string, Steps][]} */
const TABS = [
  ...Object.entries(QUESTIONS).map(([files, questions]) => /** @type {[string, Steps]} */ ([files, Object.fromEntries(questions.map((it) => [it, ask(it)]))])),
  ["invoices.csv", {
    "the grid": busy("grid", click("open-grid")),
    "sort the grid": busy("grid", (page) => page.getByTestId("grid").getByRole("columnheader", { name: "item", exact: true }).click()),
    "search the grid": async (page) => {
      const count = await page.getByTestId("grid-count").innerText();
      await page.getByTestId("grid-search").fill("Turku");
      await page.getByTestId("grid-count").filter({ hasNotText: new RegExp(`^${count}$`) }).waitFor();
    },
    "list a column's values": async (page) => {
      await page.getByTestId("filter-column").nth(2).click();
      await until(page, "[data-testid=column-filter] [type=checkbox]");
    },
  }],
  ["invoices.csv customers.csv", {
    "a dashboard": busy("board", click("make-dashboard")),
    "the board as a workbook": download("send-board", "export-board"),
  }],
  ["invoices.csv", {
    "a report": (page) => adding(page, "report-view", () => page.getByTestId("report").click()),
    "all rows": ask("SELECT date, invoice, branch, revenue FROM invoices"),
    "export CSV": download("export", "export-csv"),
    "export Parquet": download("export-parquet"),
    "export XLSX": download("export-xlsx"),
    "keep as a table": (page) => adding(page, "table", () => page.getByTestId("derive").click()),
    "save the work": (page) => page.getByTestId("keep").click().then(() => until(page, "[data-testid=workspace][data-state=saved]")),
    "open saved work": (page) => page.reload().then(() => until(page, "[data-testid=table]", 2)),
    "export the work": download("workspace", "export-workspace"),
  }],
  ["invoices.csv newer.csv", {
    stack: (page) => page.getByTestId("stack").click().then(() => page.getByTestId("table").nth(1).waitFor({ state: "detached" })),
  }],
  ["customers.csv invoices.csv", {
    features: (page) => adding(page, "answer", () => page.getByTestId("predict").first().click().then(() => page.getByTestId("find-features").click())),
  }],
];

/** @param {string} folder */
export async function timePage(folder) {
  /** @type {Record<string, number>} */
  const times = {};
  for (const [files, steps] of TABS) {
    const page = await freshPage(asktab);
    page.setDefaultTimeout(PATIENCE_MS);
    for (const [name, step] of Object.entries({ load: load(files), ...steps })) {
      const start = performance.now();
      await step(page, folder);
      await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
      times[`${files}: ${name}`] = performance.now() - start;
    }
    await page.context().close();
  }
  return times;
}
