// Times the reading of questions in the page, on a table with 100,000 different customers.

import assert from "node:assert/strict";

const CUSTOMERS = 100_000;
const SYLLABLES = "ba de fi go ku la me ni po ru sa te vi wo zu ka le mi no pu".split(" ");
const CITIES = ["Almaty", "Astana", "Shymkent", "Karaganda"];

/** @param {number} number */
function customer(number) {
  const name = [1, 20, 400, 8_000].map((step) => SYLLABLES[Math.floor(number / step) % 20]).join("");
  return `${name[0].toUpperCase()}${name.slice(1)} Trading`;
}

/** @param {number} round */
const questions = (round) => [
  `revenue from ${customer(7_919 * round + 11)} by month in 2025`,
  `какой город лидирует по выручке в ${2024 + (round % 2)} году`,
  "Алматыдағы түсімі ең жоғары 5 клиент",
  `berapa total pendapatan ${customer(104_729 * round % CUSTOMERS)}`,
  "2025年各城市的销售额占比",
];

/** The card's trace has this step too, but with the time that the page spends drawing the card.
 * @param {string} text */
async function timeMatching(text) {
  const start = performance.now();
  await Reflect.get(globalThis, "send")({ MatchValues: { text } });
  return performance.now() - start;
}

/** Gives the milliseconds that each question took to be matched to values in the worker, and read.
 * @param {import("playwright-core").Page} page a fresh page, started as a contender
 * @param {number} rounds */
export async function timeResolver(page, rounds) {
  /** @param {number} at */
  const row = (at) => `${2024 + (at % 2)}-0${1 + (at % 9)}-15,${customer(at)},${CITIES[at % 7 % 4]},${100 + (at % 977)}`;
  const lines = ["Date,Customer,City,Revenue", ...Array.from({ length: CUSTOMERS }, (_, at) => row(at))];
  await page.getByTestId("files").setInputFiles({ name: "sales.csv", mimeType: "text/csv", buffer: Buffer.from(lines.join("\n")) });
  await page.getByTestId("table").waitFor();
  await page.evaluate(async () => void (await Reflect.get(globalThis, "asktab").parser.load(() => {})));
  const times = [];
  for (const question of Array.from({ length: rounds }, (_, round) => questions(round)).flat()) {
    const matching = await page.evaluate(timeMatching, question);
    await page.getByTestId("question").fill(question);
    await page.getByTestId("question").press("Enter");
    const card = page.getByTestId("answer").nth(times.length);
    assert.match((await card.getAttribute("data-status")) ?? "", /answered|clarify/, question);
    await card.getByTestId("trace").click();
    // The grammar's stage, and the network's.
    const stages = [...(await card.innerText()).matchAll(/Reading the question · ([\d.]+) (m?)s/g)];
    assert.equal(stages.length, 2, question);
    times.push(+stages.reduce((total, [, time, milli]) => total + Number(time) * (milli ? 1 : 1_000), matching).toFixed(1));
  }
  return times;
}
