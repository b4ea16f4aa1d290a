// Times a report, from the click to its sections on the page.

import assert from "node:assert/strict";

/** Gives the milliseconds of each round.
 * @param {import("playwright-core").Page} page a fresh page, started as a contender
 * @param {string} file
 * @param {number} rounds */
export async function timeReports(page, file, rounds) {
  await page.getByTestId("files").setInputFiles(file);
  await page.getByTestId("table").waitFor();
  const times = [];
  while (times.length < rounds) {
    const start = performance.now();
    await page.getByTestId("report").click();
    const report = page.getByTestId("report-view").nth(times.length);
    await report.waitFor();
    times.push(Math.round(performance.now() - start));
    const text = await report.innerText();
    assert.match(text, /Correlations[^]*Anomalies[^]*The latest change/);
    assert.doesNotMatch(text, /A section is left out/);
  }
  return times;
}
