// The long run: `npm run differential -- QUERIES [FIRST_ROUND]`. Prints each query that does not agree.

import { launch } from "../browser/support/chromium.js";
import { serveSite } from "../browser/support/servers.js";
import { openTapped } from "../browser/support/worker.js";
import { QUERIES_IN_ROUND, compare } from "./compare.js";

const [count = 100_000, first = 0] = process.argv.slice(2).map(Number);
const rounds = Array.from({ length: Math.ceil(count / QUERIES_IN_ROUND) }, (_, at) => first + at);
const browser = await launch();
const page = await (await browser.newContext({ serviceWorkers: "block" })).newPage();
await openTapped(page, await serveSite({ after: (close) => browser.on("disconnected", close) }));
const tally = { agreed: 0, overflowed: 0, unchecked: 0, failed: 0, differed: 0 };
try {
  for await (const outcome of compare(page, rounds)) {
    tally[outcome.verdict] += 1;
    if (outcome.verdict !== "agreed") console.log(JSON.stringify(outcome));
  }
} finally {
  console.log(JSON.stringify(tally));
  await browser.close();
}
process.exitCode = Number(tally.failed + tally.differed > 0);
