// Times questions to the resolver, from Enter to the painted chart.

import { asktab } from "./engines.js";
import { freshPage, median, rounded } from "./stage.js";

/** Each has a chart for its answer. */
export const QUESTIONS = [
  "revenue by city",
  "monthly revenue in 2025",
  "top 10 products by quantity",
  "выручка по категориям в Астане",
  "share of revenue by payment",
  "average price by store",
  "profit by quarter",
  "revenue by category and year",
  "各城市的销售额占比",
  "pendapatan per bulan di Almaty",
];
const KEYSTROKE_MS = 40;

/** Runs in the page. A task queued from an animation frame runs once that frame is painted. */
function untilPainted() {
  const charts = () => document.querySelector("[data-testid=answer]:last-of-type canvas");
  const before = charts();
  return new Promise((resolve) => {
    addEventListener("keydown", ({ timeStamp }) => {
      const look = () => (charts() && charts() !== before ? setTimeout(() => resolve(performance.now() - timeStamp)) : requestAnimationFrame(look));
      requestAnimationFrame(look);
    }, { capture: true, once: true });
  });
}

/** Each question is asked once, the first as soon as the table is there. @param {string} file of sales */
export async function timeAnswers(file) {
  const page = await freshPage(asktab);
  await page.getByTestId("files").setInputFiles(file);
  await page.getByTestId("table").waitFor();
  const times = [];
  for (const question of QUESTIONS) {
    await page.getByTestId("question").pressSequentially(question, { delay: KEYSTROKE_MS });
    const [ms] = await Promise.all([page.evaluate(untilPainted), page.getByTestId("question").press("Enter")]);
    times.push(rounded(ms));
  }
  await page.context().close();
  return { median_ms: median(times), worst_ms: Math.max(...times), each_ms: times };
}

/** From a drop of many files until all are listed and the page is idle.
 * @param {import("playwright-core").Page} page @param {string[]} paths */
export async function timeDropping(page, paths) {
  const start = performance.now();
  await page.getByTestId("files").setInputFiles(paths);
  await page.getByTestId("table").nth(paths.length - 1).waitFor();
  await page.evaluate(() => new Promise((done) => requestIdleCallback(done)));
  return Math.round(performance.now() - start);
}
