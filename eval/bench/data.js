// The benchmark's files and queries.

import { closeSync, openSync, writeSync } from "node:fs";

import { Random } from "../differential/random.js";

const LINES_IN_WRITE = 1_000;

/** @param {number} days after the first of January */
export const isoDay = (days, year = 2023) => new Date(Date.UTC(year, 0, 1 + days)).toISOString().slice(0, 10);

/** @param {string} path @param {string} header @param {number} rows @param {(at: number) => unknown[]} row */
export function write(path, header, rows, row) {
  const file = openSync(path, "w");
  writeSync(file, `${header}\n`);
  for (let start = 0; start < rows; start += LINES_IN_WRITE) {
    writeSync(file, Array.from({ length: Math.min(LINES_IN_WRITE, rows - start) }, (_, offset) => `${row(start + offset)}\n`).join(""));
  }
  closeSync(file);
}

/** Sales lines: about 100 bytes a row, in 11 columns.
 * @param {string} path
 * @param {number} rows
 * @param {number} squeeze what is added to the cost's share of Cosmetics in 2025 */
export function writeSales(path, rows, squeeze = 0) {
  const random = new Random("sales");
  const cities = ["Almaty", "Astana", "Karaganda", "Shymkent", "Aktobe", "Pavlodar"];
  const categories = ["Clothing", "Cosmetics", "Electronics", "Groceries", "Homeware"];
  const days = Array.from({ length: 1_096 }, (_, at) => isoDay(at));
  write(path, "day,receipt,city,store,category,product,payment,quantity,price,revenue,cost", rows, (at) => {
    const [day, store, product] = [random.pick(days), random.below(48), random.below(900)];
    const [quantity, cents] = [1 + random.below(9), 10_000 + random.below(5_000_000)];
    const names = [cities[store % 6], `Store no ${store}`, categories[product % 5], `Product no ${product}`];
    const costShare = 0.7 + (day >= "2025" && names[2] === "Cosmetics" ? squeeze : 0);
    const money = [cents, cents * quantity, Math.round(cents * quantity * costShare)].map((it) => (it / 100).toFixed(2));
    return [day, `R-${1_000_000 + Math.floor(at / 3)}`, ...names, random.pick(["Cash", "Card", "Transfer"]), quantity, ...money];
  });
}

/** Customers with ten events each, the last of them after their review. Churn follows the average
 * amount of the nine before, and those averages are returned.
 * @param {string} path @param {string} eventsPath @param {number} rows */
export function writeCustomers(path, eventsPath, rows) {
  const random = new Random("customers");
  /** @param {number} at */
  const day = (at) => isoDay(at, 2024);
  const customers = Array.from({ length: rows }, () => ({ reviewed: 300 + random.below(365), purse: 2_000 + random.below(18_000), cents: 0 }));
  write(eventsPath, "customer_id,day,kind,channel,amount,items,minutes", 10 * rows, (at) => {
    const [customer, isLater] = [customers[at % rows], at >= 9 * rows];
    const cents = 1 + random.below(customer.purse);
    if (!isLater) customer.cents += cents;
    const labels = [random.pick(["order", "refund", "call", "visit", "top-up"]), random.pick(["web", "app", "shop"])];
    return [1 + (at % rows), day(customer.reviewed + (isLater ? 5 : -1 - random.below(300))), ...labels, (cents / 100).toFixed(2), 1 + random.below(20), random.below(90)];
  });
  const averages = customers.map(({ cents }) => cents / 900);
  write(path, "customer_id,reviewed,age,income,tenure,score,region,plan,churn", rows, (at) => {
    const own = [18 + random.below(60), (1_000 + random.below(9_000)).toFixed(2), random.below(120), 300 + random.below(550)];
    const chance = 1 / (1 + Math.exp((70 - averages[at]) / 15 + (Number(own[2]) - 60) / 60));
    return [at + 1, day(customers[at].reviewed), ...own, `Region ${random.below(14)}`, random.pick(["basic", "plus", "pro"]), Number(random.below(1e6) < 1e6 * chance)];
  });
  return averages;
}

/** Two ledgers of the same payments, the bank's up to two days later. Each lacks one in a thousand of the other's.
 * @param {string} booksPath @param {string} bankPath @param {number} rows */
export function writeLedgers(booksPath, bankPath, rows) {
  const random = new Random("ledgers");
  const payments = Array.from({ length: rows }, (_, at) => ({ day: random.below(365), cents: 100 + 50 * at + random.below(50) }));
  for (const [side, path] of [booksPath, bankPath].entries()) {
    write(path, "reference,date,party,amount", rows, (line) => {
      const at = side ? rows - 1 - line : line;
      const [{ day, cents }, own] = [payments[at], at % 1_000 ? 0 : side * 50 * rows];
      const date = isoDay(day + side * random.below(3), 2025);
      return [`P-${at + own}`, date, `Party no ${at % 700}`, ((cents + own) / 100).toFixed(2)];
    });
  }
}

/** A household's meter, minute by minute, with one reading in a hundred missing.
 * @param {string} path @param {number} rows */
export function writeReadings(path, rows) {
  const random = new Random("readings");
  write(path, "moment,power,reactive,voltage,current,kitchen,laundry,heating", rows, (at) => {
    const moment = new Date(Date.UTC(2021, 0, 1, 0, at)).toISOString().slice(0, 19).replace("T", " ");
    if (!random.below(100)) return [moment, ...Array(7).fill("")];
    const [power, voltage] = [(0.1 + random.below(9_000) / 1_000).toFixed(3), (225 + random.below(2_500) / 100).toFixed(2)];
    const current = ((1_000 * Number(power)) / Number(voltage)).toFixed(1);
    return [moment, power, (random.below(900) / 1_000).toFixed(3), voltage, current, random.below(40), random.below(40), random.below(20)];
  });
}

const SYLLABLES = [..."bdfgklmnprstvz"].flatMap((first) => [..."aeiou"].map((second) => first + second));
/** Made-up words, the commonest first. */
export const HEADLINE_WORDS = Array.from({ length: 30_000 }, (_, at) => [1, 70, 4_900].map((step) => SYLLABLES[Math.floor(at / step) % 70]).join(""));

/** Headlines of 8 to 15 words, which are about as uneven in frequency as a language's.
 * @param {string} path @param {number} rows */
export function writeHeadlines(path, rows) {
  const random = new Random("headlines");
  const word = () => HEADLINE_WORDS[Math.floor(HEADLINE_WORDS.length ** (random.below(1e6) / 1e6)) - 1];
  write(path, "day,source,headline", rows, () => {
    const day = isoDay(random.below(1_096));
    return [day, `Wire ${random.below(6)}`, Array.from({ length: 8 + random.below(8) }, word).join(" ")];
  });
}

/** Whole numbers, fractions, words and dates in turn.
 * @param {string} path @param {number} rows @param {number} width */
export function writeWide(path, rows, width, stem = "column") {
  const random = new Random(stem);
  const cells = [() => random.below(1_000), () => (random.below(100_000) / 100).toFixed(2), () => `kind ${random.below(20)}`, () => `2025-0${1 + random.below(9)}-15`];
  const places = [...Array(width).keys()];
  write(path, places.map((at) => `${stem}_${at}`).join(), rows, () => places.map((at) => cells[at % 4]()));
}
