// Times a reconciliation from Enter to its card, by a key and by amount and date.

import assert from "node:assert/strict";

const QUESTIONS = { by_amount: "reconcile books with bank by amount and date within 3 days", by_key: "reconcile books with bank" };

/** Gives the milliseconds of each round.
 * @param {import("playwright-core").Page} page a fresh page, started as a contender
 * @param {string[]} files ledgers that each have 100 rows of their own
 * @param {number} rounds */
export async function timeReconciling(page, files, rounds) {
  await page.getByTestId("files").setInputFiles(files);
  await page.getByTestId("table").nth(1).waitFor();
  /** @type {Record<string, number[]>} */
  const times = {};
  for (const [name, question] of Object.entries(QUESTIONS)) {
    times[name] = [];
    while (times[name].length < rounds) {
      const nth = await page.getByTestId("answer").count();
      await page.getByTestId("question").fill(question);
      const start = performance.now();
      await page.getByTestId("question").press("Enter");
      // This looks at each frame, where a locator's wait would look only twice a second.
      await page.waitForFunction((at) => document.querySelectorAll("[data-testid=answer]").length > at, nth);
      times[name].push(Math.round(performance.now() - start));
      assert.match(await page.getByTestId("answer").nth(nth).innerText(), /only in books: 100; only in bank: 100;/);
    }
  }
  return times;
}
