// Asks and loads for long in one tab, and reads its memory as it goes.

import { QUESTIONS } from "./answers.js";
import { asktab } from "./engines.js";
import { freshPage, rounded } from "./stage.js";

const ROUNDS = 50;
const KEPT_ROUNDS = 10;

/** @typedef {import("playwright-core").Page} Page */

/** @param {Page} page */
async function memoryOf(page) {
  const session = await page.context().newCDPSession(page);
  // Twice, since finalisers run between collections.
  for (const wait of [200, 0]) await session.send("HeapProfiler.collectGarbage").then(() => page.waitForTimeout(wait));
  const { usedSize } = await session.send("Runtime.getHeapUsage");
  const { nodes, jsEventListeners } = await session.send("Memory.getDOMCounters");
  await session.detach();
  // Starting a module that is started already gives its exports.
  const ofPage = await page.evaluate(async () => {
    const script = /** @type {HTMLLinkElement} */ (document.querySelector("link[href$='page/main.js']")).href;
    return (await (await import(script)).default()).memory.buffer.byteLength;
  });
  const ofEngine = await page.workers()[0].evaluate(() => Reflect.get(globalThis, "program").initSync().memory.buffer.byteLength);
  const [script_heap_mb, page_wasm_mb, engine_wasm_mb] = [usedSize, ofPage, ofEngine].map((bytes) => rounded(bytes / 1e6, 1));
  return { script_heap_mb, page_wasm_mb, engine_wasm_mb, nodes, listeners: jsEventListeners, charts: await page.locator(".canvas:has(canvas)").count() };
}

/** Each round loads the file, asks ten questions with charts, and removes the table and the answers.
 * Then more rounds keep their answers.
 * @param {string} file of sales */
export async function soak(file) {
  const page = await freshPage(asktab);
  const id = page.getByTestId.bind(page);
  /** @type {Record<string, Awaited<ReturnType<typeof memoryOf>>>} */
  const readings = {};
  for (let round = 1; round <= ROUNDS + KEPT_ROUNDS; round++) {
    await id("files").setInputFiles(file);
    await id("table").waitFor();
    for (const question of QUESTIONS) {
      const count = await id("answer").count();
      await id("question").fill(question);
      await id("question").press("Enter");
      await id("answer").nth(count).locator("canvas").first().waitFor();
    }
    await id("remove-table").click();
    await id("table").waitFor({ state: "detached" });
    if (round > ROUNDS) continue;
    await id("workspace").click();
    await id("clear-conversation").click();
    if (round % 10 === 0) readings[`after ${round * QUESTIONS.length}`] = await memoryOf(page);
  }
  readings[`with ${KEPT_ROUNDS * QUESTIONS.length} more kept`] = await memoryOf(page);
  await page.context().close();
  return readings;
}
