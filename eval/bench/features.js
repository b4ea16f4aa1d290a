// Times a search for features, from the click to its answer, and watches the page meanwhile.

import assert from "node:assert/strict";

import { rounded } from "./stage.js";

/** @param {import("playwright-core").Page} page a fresh page, started as a contender
 * @param {string[]} files the training table first */
export async function timeFeatures(page, files) {
  await page.getByTestId("files").setInputFiles(files);
  await page.getByTestId("table").nth(files.length - 1).waitFor();
  await page.getByTestId("predict").first().click();
  const stalls = await page.evaluateHandle(() => {
    const [gaps, step] = [[0], 10];
    let last = performance.now();
    setInterval(() => gaps.push(-last - step + (last = performance.now())), step);
    return gaps;
  });
  const start = performance.now();
  await page.getByTestId("find-features").click();
  await page.getByTestId("answer").waitFor();
  const features_ms = rounded(performance.now() - start);
  const features_stall_ms = rounded(await stalls.evaluate((gaps) => Math.max(...gaps)));
  const text = await page.getByTestId("answer").innerText();
  assert.match(text, /The new columns raise the AUC[^]*events_avg_amount/);
  return { features_ms, features_stall_ms, features_tried: text.match(/candidates tried: ([\d,]+)/)?.[1], features_cut_short: text.includes("stopped early") };
}
