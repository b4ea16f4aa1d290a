// Drives the page in headless Chromium as a person would.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after } from "node:test";

import { launch } from "./chromium.js";
import { serveSite } from "./servers.js";

const browser = await launch();
after(() => browser.close());

export const SALES = "target/sample/sales.csv";
export const RUSSIAN_SALES = "target/sample/продажи.csv";

/** The sample as objects. It has no quoted cells. */
export function readSample(path) {
  const [header, ...lines] = readFileSync(path, "utf8").trim().split("\n").map((line) => line.split(","));
  return lines.map((cells) => Object.fromEntries(header.map((name, index) => [name, cells[index]])));
}

export function totals(rows, key, column) {
  const sums = new Map();
  for (const row of rows) sums.set(key(row), (sums.get(key(row)) ?? 0) + Number(row[column]));
  return sums;
}

export function csv(name, content) {
  return { name, mimeType: "text/csv", buffer: Buffer.from(content) };
}

/** Opens the page in a fresh profile, on a new server unless `url` is given. Most tests want rows and SQL `unfolded`. */
export async function open(t, { site, url, unfolded = true, ...options } = {}) {
  // A service worker would copy the engine for every test, so only the offline tests allow one.
  const context = await browser.newContext({ locale: "en-US", serviceWorkers: "block", ...options });
  if (unfolded) await context.addInitScript(() => globalThis === globalThis.top && localStorage.setItem("asktab.unfolded.1", "true"));
  return openIn(t, context, url ?? (await serveSite(t, site)));
}

/** Opens one more tab. The test fails on any error that the page itself did not handle. */
export async function openIn(t, context, url) {
  context.setDefaultTimeout(Number(process.env.ASKTAB_PATIENCE ?? 120_000));
  const page = await context.newPage();
  const [requests, errors] = [[], []];
  context.on("request", (request) => requests.push(request.url()));
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => /panicked at/.test(message.text()) && errors.push(message.text()));
  t.after(async () => {
    await context.close();
    assert.deepEqual(errors, []);
  });
  await page.goto(url);
  const id = (name) => page.getByTestId(name);

  async function nextAnswer(act) {
    const count = await id("answer").count();
    await act();
    await id("answer").nth(count).waitFor();
    return id("answer").nth(count);
  }
  async function type(question) {
    await id("question").fill(question);
    await id("question").press("Enter");
  }
  return {
    page,
    context,
    url,
    id,
    /** Waits until all that is on the screen is saved. */
    saved: () => page.locator("[data-testid=workspace][data-state=saved]").waitFor(),
    /** Gives the name and bytes of the file that `control` downloads. */
    async download(control) {
      const [file] = await Promise.all([page.waitForEvent("download"), control.click()]);
      return { name: file.suggestedFilename(), bytes: readFileSync(await file.path()) };
    },
    nextAnswer,
    type,
    ask: (question) => nextAnswer(() => type(question)),
    foreignRequests: () => requests.filter((address) => new URL(address).origin !== new URL(url).origin),
    async add(...files) {
      const count = await id("table").count();
      await id("files").setInputFiles(files);
      await id("table").nth(count + files.length - 1).waitFor();
    },
    /** Fills in the settings panel, and leaves it open. */
    async configure({ provider, level, ...fields }) {
      await id("settings").click();
      await id("provider").selectOption(provider);
      for (const [name, value] of Object.entries(fields)) await id(name).fill(value);
      if (level) await page.locator(`input[value=${level}]`).check();
    },
  };
}

/** The rows in view, as the engine gave them: a cell's title is its unformatted value. */
export function rowsInView(answer) {
  return answer
    .locator("tbody tr")
    .evaluateAll((rows) => rows.map((row) => [...row.cells].slice(1).map((cell) => cell.title)));
}

export async function chartOption(answer) {
  await answer.locator(".canvas canvas").first().waitFor();
  return answer.locator(".canvas").evaluate((element) => {
    const { series, xAxis, yAxis } = globalThis.echarts.getInstanceByDom(element).getOption();
    const labels = xAxis?.[0]?.data ?? yAxis?.[0]?.data;
    return { labels, series: series.map(({ type, data }) => ({ type, data })) };
  });
}
