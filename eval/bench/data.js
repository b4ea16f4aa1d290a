// The benchmark's file and queries.

import { closeSync, openSync, writeSync } from "node:fs";

export const ROWS = 1_000_000;

/** Sales lines from a seeded generator: about 100 bytes a row, in 11 columns.
 * @param {string} path
 * @param {number} squeeze what is added to the cost's share of Cosmetics in 2025 */
export function writeSales(path, squeeze = 0) {
  let state = 2026;
  /** @param {number} count */
  const pick = (count) => (state = (state * 48_271) % 2_147_483_647) % count;
  const cities = ["Almaty", "Astana", "Karaganda", "Shymkent", "Aktobe", "Pavlodar"];
  const categories = ["Clothing", "Cosmetics", "Electronics", "Groceries", "Homeware"];
  const file = openSync(path, "w");
  writeSync(file, "day,receipt,city,store,category,product,payment,quantity,price,revenue,cost\n");
  for (let start = 0; start < ROWS; start += 10_000) {
    const lines = Array.from({ length: 10_000 }, (_, offset) => {
      const day = new Date(Date.UTC(2023, 0, 1 + pick(1_096))).toISOString().slice(0, 10);
      const [store, product, quantity, cents] = [pick(48), pick(900), 1 + pick(9), 10_000 + pick(5_000_000)];
      const names = [cities[store % 6], `Store no ${store}`, categories[product % 5], `Product no ${product}`];
      const costShare = 0.7 + (day >= "2025" && names[2] === "Cosmetics" ? squeeze : 0);
      const money = [cents, cents * quantity, Math.round(cents * quantity * costShare)].map((it) => (it / 100).toFixed(2));
      const receipt = `R-${1_000_000 + Math.floor((start + offset) / 3)}`;
      return `${[day, receipt, ...names, ["Cash", "Card", "Transfer"][pick(3)], quantity, ...money].join(",")}\n`;
    });
    writeSync(file, lines.join(""));
  }
  closeSync(file);
}

/** Both engines run the same text, and each query has one right order. */
export const QUERIES = {
  total: "SELECT sum(revenue) FROM sales",
  "filtered count": "SELECT count(*) FROM sales WHERE city = 'Astana' AND quantity > 4",
  "date range": "SELECT sum(revenue) FROM sales WHERE day >= DATE '2025-03-01' AND day < DATE '2025-04-01'",
  "by city": "SELECT city, sum(revenue), avg(price) FROM sales GROUP BY 1 ORDER BY 1",
  "by two columns": "SELECT store, category, sum(quantity) FROM sales GROUP BY 1, 2 ORDER BY 1, 2",
  "by month": "SELECT strftime(day, '%Y-%m'), sum(revenue) FROM sales GROUP BY 1 ORDER BY 1",
  "by quarter": "SELECT year(day), quarter(day), sum(revenue) FROM sales GROUP BY 1, 2 ORDER BY 1, 2",
  "top ten": "SELECT product, sum(revenue) AS total FROM sales GROUP BY 1 ORDER BY total DESC LIMIT 10",
  "largest rows": "SELECT receipt, revenue FROM sales ORDER BY revenue DESC, receipt LIMIT 10",
  "distinct count": "SELECT count(DISTINCT receipt) FROM sales",
  median: "SELECT category, median(price) FROM sales GROUP BY 1 ORDER BY 1",
  margin: "SELECT city, 100 * sum(revenue - cost) / sum(revenue) FROM sales GROUP BY 1 ORDER BY 1",
  shares: "SELECT payment, 100 * sum(revenue) / sum(sum(revenue)) OVER () FROM sales GROUP BY 1 ORDER BY 1",
  "text search": "SELECT count(*) FROM sales WHERE product ILIKE '%no 12%'",
  "above average": "SELECT count(*) FROM sales WHERE price > (SELECT avg(price) FROM sales)",
  join: `SELECT s.city, count(*) FROM sales s JOIN (SELECT product, avg(price) AS usual FROM sales GROUP BY 1) p
         ON s.product = p.product WHERE s.price > p.usual GROUP BY 1 ORDER BY 1`,
};
