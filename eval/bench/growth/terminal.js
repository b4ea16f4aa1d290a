// Times each feature of the program, from its start to its end.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";

import { PROGRAM } from "../terminal.js";
import { QUESTIONS } from "./questions.js";

const COMMANDS = [
  ...Object.entries(QUESTIONS).flatMap(([files, questions]) => questions.map((question) => ["ask", ...files.split(" "), "--deep", "-q", question])),
  ["inspect", "invoices.csv", "customers.csv"],
  ["sql", "invoices.csv", "-q", "SELECT * FROM invoices ORDER BY item, revenue"],
  ["query", "invoices.csv", "customers.csv", "-q", "count() from customers where not has(invoices)"],
  ["query", "invoices.csv", "-q", "pivot: sum(revenue) by branch, year(date)"],
  ["query", "invoices.csv", "newer.csv", "--stack", "all", "-q", "count(customer_id) by year(date)"],
  ...["invoices.csv", "invoices.parquet"].map((file) => ["query", file, "--in-place", "-q", "sum(revenue) by customer_id top 10"]),
  ["report", "invoices.csv", "--no-pdf", "--out", "report"],
  ["features", "customers.csv", "invoices.csv", "--target", "churn", "--out", "features"],
];

/** The quicker of two runs. @param {string} folder */
export function timeProgram(folder) {
  /** @param {string[]} words */
  const timed = (words) => {
    const start = performance.now();
    const output = execFileSync(PROGRAM, [...words, "--json"], { cwd: folder, maxBuffer: Infinity, encoding: "utf8" });
    const ms = performance.now() - start;
    assert.equal(JSON.parse(output).status ?? "answered", "answered", words.join(" "));
    return ms;
  };
  return Object.fromEntries(COMMANDS.map((words) => [words.join(" "), Math.min(timed(words), timed(words))]));
}
