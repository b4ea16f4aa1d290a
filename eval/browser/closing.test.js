import assert from "node:assert/strict";
import { test } from "node:test";

import { Random } from "../differential/random.js";
import { csv, open, rowsInView } from "./support/page.js";
import { workbook } from "./support/workbook.js";

const REGIONS = { North: ["Harbour", "Hilltop"], South: ["Market", "Meadow", "Riverside"] };
const STORES = Object.values(REGIONS).flat();
const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun"];
const sum = (figures) => figures.reduce((a, b) => a + b, 0);
const money = (cents) => (cents / 100).toFixed(2);

const seeded = new Random("budget");
const PLAN = Object.fromEntries(STORES.map((store) => [store, MONTHS.map(() => 3_000 + 10 * seeded.below(200))]));

function budget() {
  const line = (labels, stores) => {
    const figures = MONTHS.map((_, month) => sum(stores.map((store) => PLAN[store][month])));
    return [...labels, ...figures, sum(figures)];
  };
  const regions = Object.entries(REGIONS).flatMap(([region, stores]) => [
    ...stores.map((store, at) => line([at ? null : region, store], [store])),
    line([`${region} total`, null], stores),
  ]);
  return workbook("budget.xlsx", [["Sales budget"], [], ["Region", "Store", ...MONTHS.map((it) => `${it} 2025`), "Total"], ...regions, line(["Grand total", null], STORES)]);
}

/** A month's files, and what they should give. */
function month(nth) {
  const random = new Random(`month ${nth}`);
  const day = (at) => `2025-0${nth}-${String(at).padStart(2, "0")}`;
  const sales = Array.from({ length: 60 }, (_, at) => ({
    invoice: `INV-${nth}${100 + at}`,
    day: 1 + random.below(25),
    store: STORES[at % STORES.length],
    cents: 5_000 + 1_000 * at + random.below(1_000),
  }));
  const unpaid = [sales[7 + nth], sales[31 + nth]];
  const paid = sales.filter((it) => !unpaid.includes(it)).map((it) => ({ day: it.day + random.below(3), text: "Customer payment", cents: it.cents, currency: "USD", status: "Posted" }));
  const others = [
    { day: 3, text: "Rent", cents: -120_000 - random.below(9_000), currency: "USD", status: "Posted" },
    { day: 9, text: "Supplier abroad", cents: -80_000 - random.below(9_000), currency: "EUR", status: "Posted" },
    { day: 20, text: "Rebate", cents: 90_000 + random.below(9_000), currency: "EUR", status: "Posted" },
  ];
  const bank = [...paid, ...others, { day: 12, text: "Supplier abroad", cents: -77_700, currency: "EUR", status: "Cancelled" }].sort((a, b) => a.day - b.day);
  const lines = (header, rows) => [header, ...rows].join("\n");
  const net = (currency) => money(sum([...paid, ...others].filter((it) => it.currency === currency).map((it) => it.cents)));
  return {
    files: [
      csv(`sales ${MONTHS[nth - 1]}.csv`, lines("Invoice,Date,Store,Revenue", sales.map((it) => [it.invoice, day(it.day), it.store, money(it.cents)]))),
      csv(`bank ${MONTHS[nth - 1]}.csv`, lines("Date,Details,Amount,Currency,Status", bank.map((it) => [day(it.day), it.text, money(it.cents), it.currency, it.status]))),
    ],
    variances: STORES.map((store) => [store, money(sum(sales.filter((it) => it.store === store).map((it) => it.cents)) - 100 * PLAN[store][nth - 1])]),
    unmatched: [...unpaid, ...others].map((it) => money(it.cents)).sort(),
    flows: [["EUR", net("EUR")], ["USD", net("USD")]],
  };
}

async function assertCloses([variance, unmatched, flow], expected) {
  const labelled = async (card) => (await rowsInView(card)).map(([label, figure]) => [label, Number(figure).toFixed(2)]).sort();
  assert.deepEqual(await labelled(variance), expected.variances);
  const amounts = (await rowsInView(unmatched)).map((row) => Number(row.find((cell) => /^-?[\d.]+$/.test(cell))).toFixed(2));
  assert.deepEqual(amounts.sort(), expected.unmatched);
  assert.deepEqual(await labelled(flow), expected.flows);
}

test("a month is closed, and the next month's files give their own figures once they replace the old", async (t) => {
  const { page, id, add, ask, foreignRequests } = await open(t, { viewport: { width: 1500, height: 1000 } });
  const [march, april] = [month(3), month(4)];
  await add(budget());
  await id("table").nth(1).waitFor();
  await add(...march.files);
  const answers = [];
  for (const question of ["variance to budget by store", "unmatched payments", "net cash flow per currency"]) {
    answers.push(await ask(question));
    await answers.at(-1).getByTestId("pin").click();
  }
  await assertCloses(answers, march);
  assert.match(await answers[2].innerText(), /left out where Status is .?Cancelled/);

  await id("files").setInputFiles(april.files);
  await id("newer-file").nth(1).waitFor();
  for (const nth of [0, 1]) {
    await id("replace-rows").first().click();
    await id("change").nth(nth).waitFor();
  }
  await id("open-board").click();
  await page.locator("[data-testid=board][aria-busy=false]").waitFor();
  await assertCloses(await id("tile").all(), april);
  assert.deepEqual(foreignRequests(), []);
});

test("steps are saved, repeated on a newer file and undone, and one that does not fit changes nothing", async (t) => {
  const { page, id, add, ask, saved } = await open(t);
  const total = async (question) => rowsInView(await ask(question));
  await add(csv("orders.csv", "City,Revenue,Cost\nMOSCOW,10,4\nMoscow,20,5\nМосква,1,1\nMoscow,20,5\nKazan,7,3\n"));
  await ask("remove duplicates");
  await id("prepare").click();
  await id("step-name").fill("Gain");
  await id("step-text").fill("Revenue - Cost");
  await id("add-step").click();
  await id("step").nth(1).waitFor();
  await id("step-kind").selectOption({ label: "Merge spellings of one value" });
  await id("add-step").click();
  await id("step").nth(2).waitFor();
  await id("close-steps").click();
  assert.deepEqual(await total("total gain by city"), [["Moscow", "21"], ["Kazan", "4"]]);

  await id("keep").click();
  await saved();
  await page.reload();
  await id("table").waitFor();
  await id("files").setInputFiles(csv("orders 2.csv", "City,Revenue,Cost\nKazan,9,1\nKazan,9,1\nKAZAN,3,2\n"));
  await id("replace-rows").click();
  await id("change").waitFor();
  assert.deepEqual(await total("total gain"), [["9"]]);

  await id("replace-file").setInputFiles(csv("orders 3.csv", "City,Revenue\nKazan,9\n"));
  assert.match(await id("problem").innerText(), /Cost/);
  assert.deepEqual(await total("total revenue"), [["12"]]);

  await id("prepare").click();
  await id("undo-step").first().click();
  await id("step").nth(2).waitFor({ state: "detached" });
  await id("close-steps").click();
  assert.deepEqual(await total("total gain"), [["17"]]);
});
