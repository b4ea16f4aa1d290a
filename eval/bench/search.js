// Times searches of headlines, as round trips to the worker.

import assert from "node:assert/strict";

import { HEADLINE_WORDS } from "./data.js";
import { median, rounded } from "./stage.js";

const SEARCHES = 40;

/** Every second search is filtered by a date and a category.
 * @param {import("playwright-core").Page} page a fresh page, started as a contender
 * @param {string} file */
export async function timeSearches(page, file) {
  await page.getByTestId("files").setInputFiles(file);
  await page.getByTestId("table").waitFor();
  const times = [];
  for (let at = 0; at <= SEARCHES; at++) {
    const tokens = [at % 5, 10 + 3 * at, 500 + 97 * at].map((rank) => HEADLINE_WORDS[rank]);
    const terms = tokens.map((token) => ({ token, synonyms: [], weight: 1, is_required: false }));
    const filter = at % 2 ? "day >= DATE '2024-07-01' AND source = 'Wire 3'" : null;
    const search = { language: "en", limit: 5, scopes: [{ source: "headlines", terms, filter, boost: 1, keeps_all: false }] };
    const { ms, outcome } = await page.evaluate(async (request) => {
      const start = performance.now();
      const outcome = await Reflect.get(globalThis, "send")(request);
      return { ms: performance.now() - start, outcome };
    }, { Search: search });
    assert.equal(outcome.Ok?.Citations.length, 5, JSON.stringify(outcome));
    times.push(rounded(ms, 1));
  }
  const [first, ...rest] = times;
  return { search_ms: median(rest), worst_search_ms: Math.max(...rest), first_search_ms: first };
}
