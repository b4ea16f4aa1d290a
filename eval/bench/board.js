// Times a cross-filter on a first dashboard, and sorting and scrolling in the grid.

import assert from "node:assert/strict";

/** @typedef {import("playwright-core").Page} Page */

/** In the page: from the next click until the element has been busy, is idle again, and is painted.
 * @param {Element} element */
function watch(element) {
  const clicked = new Promise((done) => addEventListener("click", () => done(performance.now()), { capture: true, once: true }));
  const idle = new Promise((done) => {
    new MutationObserver(() => element.ariaBusy === "false" && requestAnimationFrame(() => done(performance.now())))
      .observe(element, { attributeFilter: ["aria-busy"] });
  });
  Reflect.set(globalThis, "timed", Promise.all([clicked, idle]).then(([start, end]) => Math.round(end - start)));
}

/** @param {Page} page @param {string} id of what is busy meanwhile @param {() => Promise<void>} click @returns {Promise<number>} */
async function timed(page, id, click) {
  await page.locator(`[data-testid=${id}][aria-busy=false]`).waitFor();
  await page.getByTestId(id).evaluate(watch);
  await click();
  return page.evaluate(() => Reflect.get(globalThis, "timed"));
}

/** @param {Page} page @param {string} file */
async function open(page, file) {
  await page.setViewportSize({ width: 1440, height: 900 });
  await page.getByTestId("files").setInputFiles(file);
  await page.getByTestId("headlines").locator("strong").first().waitFor();
}

/** Clicks each of a chart's first bars in turn. @param {Page} page @param {string} file */
export async function timeBoard(page, file) {
  await open(page, file);
  await page.getByTestId("make-dashboard").click();
  const [chart, times] = [page.getByTestId("tile").nth(7).locator(".canvas"), []];
  for (const bar of [0, 1, 2]) {
    const [x, y] = await chart.evaluate((element, bar) => {
      const own = Reflect.get(globalThis, "echarts").getInstanceByDom(element);
      const { x, y, width, height } = own.getModel().getSeriesByIndex(0).getData().getItemLayout(bar);
      return [x + width / 2, y + height / 2];
    }, bar);
    times.push(await timed(page, "board", () => chart.click({ position: { x, y } })));
    assert.equal(await page.getByTestId("filter").count(), 1);
  }
  return { cross_filter_ms: times };
}

/** @param {Page} page @param {string} file */
export async function timeGrid(page, file) {
  await open(page, file);
  await page.getByTestId("open-grid").click();
  await page.getByTestId("grid-totals").waitFor();
  const sorts = [];
  for (const name of ["day", "product", "revenue"]) {
    sorts.push(await timed(page, "grid", () => page.getByTestId("grid").getByRole("columnheader", { name, exact: true }).click()));
  }
  const frames = await page.locator(".sheet").evaluate(async (sheet) => {
    const times = [];
    while (times.length < 600) {
      sheet.scrollBy(0, 90);
      times.push(await new Promise(requestAnimationFrame));
    }
    return times.slice(1).map((time, at) => time - times[at]);
  });
  return { grid_sort_ms: sorts, worst_frame_ms: Math.round(Math.max(...frames)), frames_over_50_ms: frames.filter((it) => it > 51).length };
}
