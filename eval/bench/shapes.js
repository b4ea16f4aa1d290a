// The shapes of table that the engines race on. Each query is in the query language, as a question, the
// grid or a dashboard gives it, and has one right order. After a change to one, run `compile.js`.

import { Random } from "../differential/random.js";
import { HEADLINE_WORDS, write, writeReadings, writeSales } from "./data.js";

/**
 * @typedef {object} Shape
 * @property {string[]} tables the largest last
 * @property {(paths: string[], rows: number) => void} write
 * @property {Record<string, string>} queries
 */

/** @param {number} seconds since 2024 began */
const moment = (seconds) => new Date(Date.UTC(2024, 0, 1, 0, 0, seconds)).toISOString().slice(0, 19).replace("T", " ");
/** @param {number} cents */
const money = (cents) => (cents / 100).toFixed(2);
/** Low numbers come far more often. @param {Random} random @param {number} count */
const skewed = (random, count) => Math.floor(count * (random.below(1e6) / 1e6) ** 3);
const COUNTRIES = ["Kazakhstan", "Indonesia", "China", "Germany", "Brazil", "India", "Kenya", "Japan", "Poland", "Mexico", "Egypt", "Canada"];

/** @type {Record<string, Shape>} */
export const SHAPES = {
  sales: {
    tables: ["sales"],
    write: ([path], rows) => writeSales(path, rows),
    queries: {
      total: "sum(revenue)",
      "filtered count": "count() where city = 'Astana' and quantity > 4",
      "one month": "sum(revenue) where day in 2025-03",
      "by city": "sum(revenue), avg(price) by city sort city",
      "by two columns": "sum(quantity) by store, category sort store, category",
      "by month": "sum(revenue) by month(day)",
      "on the year before": "growth(sum(revenue), year) by quarter(day) where day in 2025",
      "top ten": "sum(revenue) by product top 10",
      "largest rows": "receipt, revenue sort revenue desc, receipt first 10",
      "distinct count": "count(receipt)",
      median: "median(price) by category sort category",
      margin: "percent(sum(revenue - cost), sum(revenue)) by city sort city",
      shares: "share(sum(revenue)) by payment sort payment",
      "text search": "count() where contains(product, 'no 12')",
      "above its group": "count() by city where price > {avg(price) by product} sort city",
      "average receipt": "avg(sum(revenue) per receipt) by city sort city",
    },
  },
  events: {
    tables: ["events"],
    write([path], rows) {
      const random = new Random("events");
      const word = () => HEADLINE_WORDS[skewed(random, 5_000)];
      write(path, "moment,visitor,path,kind,country,device,seconds,note", rows, (at) => {
        const [visitor, page] = [random.below(rows / 4), skewed(random, 0.09 * rows)];
        const note = random.below(3) ? random.several(3, 9, word).join(" ") : `"${word()} ${word()}, ${word()} ${word()}"`;
        const who = [`v-${(Math.imul(visitor, 0x9e3779b1) >>> 0).toString(16)}`, `/${HEADLINE_WORDS[page % 40]}/articles/${page}`];
        const kind = random.pick(["view", "view", "view", "click", "search", "purchase"]);
        return [moment(30 * at + random.below(30)), ...who, kind, COUNTRIES[visitor % 12], random.pick(["phone", "desktop", "tablet"]), random.below(600), note];
      });
    },
    queries: {
      "one week": "count(), sum(seconds) where moment between 2024-01-08 and 2024-01-14",
      "by day": "count() by day(moment)",
      "visitors by month": "count(visitor) by month(moment)",
      "top visitors": "sum(seconds) as spent by visitor sort spent desc, visitor first 10",
      "top paths": "count() as hits by path where kind = 'view' sort hits desc, path first 10",
      "last of each visitor": "visitor, kind sort moment last 1 per visitor | count() by kind sort kind",
      "new visitors": "min(moment) by visitor | count() by month(moment)",
      "repeat visitors": "count(visitor) where {count() by visitor} > 6",
      conversion: "rate(kind = 'purchase') by country, device sort country, device",
      "text search": "count() where contains(note, 'bebaba')",
      "one visitor": "moment, path where visitor = 'v-9e3779b1' sort moment",
      "middle of a sort": "moment, visitor, seconds sort seconds, moment first 100 skip 50000",
    },
  },
  readings: {
    tables: ["readings"],
    write: ([path], rows) => writeReadings(path, rows),
    queries: {
      range: "avg(power), min(voltage), max(voltage)",
      "by hour": "avg(power) by hour(moment)",
      "by month": "sum(kitchen) by month(moment)",
      "peak days": "sum(power) by day(moment) top 5",
      "one week": "sum(kitchen + laundry + heating) where moment between 2021-02-08 and 2021-02-14",
      correlation: "corr(power, current)",
      missing: "count() by year(moment) where power is blank",
      peaks: "power, voltage sort power desc, voltage first 10",
      "moving average": "moving(avg(power), 7) by day(moment)",
      bands: "count() by band(voltage, 5)",
      percentile: "percentile(power, 95)",
    },
  },
  panel: {
    tables: ["panel"],
    write([path], rows) {
      const random = new Random("panel");
      write(path, "firm,year,sector,staff,sales,assets,debt,wages,exports,score", rows, (at) => {
        const [firm, staff] = [Math.floor(at / 25), 1 + skewed(random, 5_000)];
        const figures = [900, 1_500, 400, 300, 120].map((scale) => money(staff * random.below(100 * scale)));
        return [100_000 + firm, 2000 + (at % 25), 10 + (firm % 60), staff, ...figures, (random.below(2e6) / 1e6 - 1).toFixed(6)];
      });
    },
    queries: {
      "by year": "sum(sales), avg(wages) by year sort year",
      "by two columns": "avg(score) by sector, year where year >= 2020 sort sector, year",
      "top firms": "sum(exports) by firm top 10",
      ratio: "percent(sum(exports), sum(sales)) by sector sort sector",
      spread: "stddev(score), min(score), max(score) by year sort year",
      correlation: "corr(sales, wages) by sector sort sector",
      median: "median(wages) by year sort year",
      "one firm": "year, sales, debt where firm = 100777 sort year",
      "best of each sector": "firm, sector, sales where year = 2024 top 3 by sales per sector | sum(sales) by sector sort sector",
      "firms in debt": "count(firm) where debt > 2 * sales and staff > 100",
    },
  },
  linked: {
    tables: ["products", "customers", "orders"],
    write([products, customers, orders], rows) {
      const random = new Random("linked");
      write(products, "product_id,product,category,brand", 2_000, (at) => [at + 1, `Product no ${at}`, `Category ${at % 14}`, `Brand ${random.below(120)}`]);
      write(customers, "customer_id,customer,country,segment,joined", rows / 10, (at) => {
        const joined = moment(-86_400 * random.below(1_500)).slice(0, 10);
        return [`C${100_000 + at}`, `Customer no ${at}`, random.pick(COUNTRIES), random.pick(["home", "office", "trade"]), joined];
      });
      write(orders, "order_id,day,customer_id,product_id,quantity,amount", rows, (at) => {
        const day = moment(86_400 * Math.floor((730 * at) / rows)).slice(0, 10);
        return [at + 1, day, `C${100_000 + skewed(random, rows / 10)}`, 1 + random.below(2_000), 1 + random.below(9), money(100 + random.below(90_000))];
      });
    },
    queries: {
      "by one link": "sum(amount) by category sort category",
      "by a large link": "sum(amount) by country sort country",
      "by two links": "sum(amount) by segment, category sort segment, category",
      "filtered through a link": "sum(amount) by month(day) where country = 'Kenya'",
      "top customers": "sum(amount) by customer top 10",
      "with no orders": "count() from customers by segment where not has(orders) sort segment",
      "buyers by brand": "count(orders.customer_id) by brand where day in 2025-Q2 sort brand",
      "one month": "sum(amount), count(orders.*) by segment where day in 2025-03 sort segment",
    },
  },
  trips: {
    tables: ["trips"],
    write([path], rows) {
      const random = new Random("trips");
      write(path, "trip,start,finish,cab,origin,destination,riders,km,fare,tip,payment", rows, (at) => {
        const [start, metres] = [random.below(366 * 86_400), 300 + skewed(random, 40_000)];
        const zones = [0, 1].map(() => `Zone ${HEADLINE_WORDS[skewed(random, 260)]}`);
        const tip = random.below(4) ? money(random.below(900)) : "";
        const times = [moment(start), moment(start + 120 + Math.floor(metres / 7))];
        return [`T${7_000_000 + at}`, ...times, `K ${1_000 + random.below(13_000)}`, ...zones, 1 + skewed(random, 6), (metres / 1_000).toFixed(2), money(250 + Math.floor(metres / 6)), tip, random.pick(["Card", "Card", "Cash", "App"])];
      });
    },
    queries: {
      "by weekday": "count(), avg(fare) by weekday(start)",
      "busiest routes": "count() as rides by origin, destination sort rides desc, origin, destination first 10",
      duration: "avg(minutes(start, finish)) by hour(start)",
      tips: "percent(sum(tip), sum(fare)) by payment sort payment",
      "one day": "sum(fare) where start in 2024-05-09",
      "cabs by month": "count(cab) by month(start)",
      "best cabs": "sum(fare) by cab top 10",
      "one trip": "cab, fare where trip = 'T7054321'",
      "longest trips": "trip, km sort km desc, trip first 20",
      "median fare": "median(fare) by origin sort origin",
    },
  },
};
