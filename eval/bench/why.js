// Times a "why" from Enter to its finished card, on the benchmark's file with one planted cause.

import assert from "node:assert/strict";

/** Gives the milliseconds of each round.
 * @param {import("playwright-core").Page} page a fresh page, started as a contender
 * @param {string} file sales whose Cosmetics cost more in 2025
 * @param {number} rounds */
export async function timeWhy(page, file, rounds) {
  await page.getByTestId("files").setInputFiles(file);
  await page.getByTestId("table").waitFor({ timeout: 120_000 });
  const times = [];
  while (times.length < rounds) {
    await page.getByTestId("question").fill("why did profit fall in 2025?");
    const start = performance.now();
    await page.getByTestId("question").press("Enter");
    const card = page.getByTestId("answer").nth(times.length);
    await card.locator("canvas").first().waitFor();
    times.push(Math.round(performance.now() - start));
    assert.match(await card.innerText(), /stands out most is category = Cosmetics/);
  }
  return times;
}
