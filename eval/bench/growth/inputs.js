// A wholesaler's files, at any size. Its customers, items and texts grow with its invoices.

import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

import { workbook } from "../../browser/support/workbook.js";
import { Random } from "../../differential/random.js";
import { HEADLINE_WORDS, isoDay, write } from "../data.js";
import { freshPage } from "../stage.js";

const BRANCHES = ["Bergen", "Porto", "Graz", "Lyon", "Turku", "Gdansk", "Bari", "Cork"];
const REMARKS = ["the pallet came late", "the driver was polite", "two boxes were broken", "the invoice was wrong", "fresh and well packed"];

/** @param {(name: string) => string} path @param {number} rows */
function writeTables(path, rows) {
  const random = new Random("wholesale");
  const [customers, items] = [rows / 20, rows / 200];
  /** @param {string} name @param {number} count @param {number} start */
  const invoices = (name, count, start) =>
    write(path(name), "date,invoice,customer_id,branch,item,quantity,revenue,cost", count, (at) => {
      const [invoice, quantity, item] = [start + Math.floor(at / 2), 1 + random.below(40), random.below(items)];
      const [customer, price] = [(invoice * 7_919) % customers, 3 + (item % 90)];
      const own = [isoDay(Math.floor((1_096 * at) / count)), `INV-${invoice}`, `K${customer}`, BRANCHES[customer % 8], `Article ${item}`];
      return [...own, quantity, (quantity * price * 1.01).toFixed(2), (quantity * price * 0.8).toFixed(2)];
    });
  invoices("invoices.csv", rows, 1);
  invoices("newer.csv", rows, rows);
  invoices("short.csv", rows / 10, 1);
  write(path("customers.csv"), "customer_id,customer,trade,reviewed,churn", customers, (at) => {
    const name = `${HEADLINE_WORDS[at % 30_000]} ${HEADLINE_WORDS[Math.floor(at / 30_000)]} ltd`;
    return [`K${at}`, at % 9 ? name : name.toUpperCase(), random.pick(["cafe", "hotel", "shop"]), isoDay(900), Number(random.below(9) < 1 + (at % 8) / 2)];
  });
  write(path("plan.csv"), "month,branch,target", 8 * 36, (at) => [`${2023 + Math.floor(at / 96)}-${String(1 + (Math.floor(at / 8) % 12)).padStart(2, "0")}-01`, BRANCHES[at % 8], rows * 3]);
  write(path("stock.csv"), "date,product,stock", rows, (at) => [isoDay(Math.floor(at / items)), `Article ${at % items}`, random.below(500)]);
  write(path("rates.csv"), "date,currency,rate", 2 * 1_096, (at) => [isoDay(at >> 1), ["EUR", "GBP"][at % 2], (1.05 + random.below(200) / 1_000).toFixed(4)]);
  write(path("payments.csv"), "date,party,currency,amount", rows, () => [isoDay(random.below(1_096)), `K${random.below(customers)}`, random.pick(["EUR", "GBP"]), (random.below(90_000) / 100).toFixed(2)]);
  // Prices repeat, so many payments have the same amount.
  const paid = Array.from({ length: rows / 10 }, () => [random.below(365), (5 * (1 + random.below(2_000))).toFixed(2)]);
  for (const [side, name] of ["books.csv", "bank.csv"].entries()) {
    write(path(name), "date,reference,amount", paid.length, (at) => [isoDay(Number(paid[at][0]) + side), `T${at}`, paid[at][1]]);
  }
  const sentence = () => `${random.pick(REMARKS)} and ${random.several(6, 14, () => HEADLINE_WORDS[random.below(rows / 40)]).join(" ")}.`;
  write(path("reviews.csv"), "date,branch,rating,review", rows / 10, () => [isoDay(random.below(1_096)), random.pick(BRANCHES), 1 + random.below(5), sentence()]);
  writeFileSync(path("handbook.md"), Array.from({ length: rows / 100 }, () => random.several(2, 5, sentence).join(" ")).join("\n\n"));
}

/** @param {(name: string) => string} path */
async function writeOtherFormats(path) {
  writeFileSync(path("invoices.csv.gz"), gzipSync(readFileSync(path("invoices.csv")), { level: 1 }));
  for (const format of ["parquet", "json"]) execFileSync("duckdb", ["-c", `COPY (FROM '${path("invoices.csv")}') TO '${path(`invoices.${format}`)}'`]);
  const rows = readFileSync(path("short.csv"), "utf8").trim().split("\n").map((line) => line.split(",").map((cell) => Number(cell) || cell));
  writeFileSync(path("short.xlsx"), workbook("short.xlsx", rows).buffer);
  writeFileSync(path("short.html"), `<table>${rows.map((row) => `<tr><td>${row.join("<td>")}`).join("\n")}</table>`);
  const page = await freshPage();
  await page.setContent(`<p>${readFileSync(path("handbook.md"), "utf8").replaceAll("\n\n", "<p>")}`);
  await page.pdf({ path: path("handbook.pdf") });
  await page.context().close();
}

/** @param {string} folder @param {number} rows of the invoices */
export async function writeInputs(folder, rows) {
  mkdirSync(folder, { recursive: true });
  /** @param {string} name */
  const path = (name) => `${folder}/${name}`;
  writeTables(path, rows);
  await writeOtherFormats(path);
}
