// Random queries over the tables `t` and `u`, each with one right order of rows.

import { Expressions, INEXACT, TYPES } from "./expressions.js";

/** @typedef {import("./random.js").Random} Random */

const EXACT_AGGREGATES = [
  "count(*)", "count({any})", "count(DISTINCT {any})", "count(DISTINCT @s)", "sum({int})", "sum({real})", "sum(DISTINCT {int})",
  "min({any})", "max({any})", "bool_and({flag})", "bool_or({flag})", "count(*) FILTER (WHERE {flag})", "sum({int}) FILTER (WHERE {flag})",
];
const AGGREGATES = [
  ...EXACT_AGGREGATES, "avg({int})", "avg({real})", "median({real})", "median({int})", "quantile_cont({real}, 0.9)", "stddev({real})",
  "var_pop({int})", "CAST(max({huge}) AS VARCHAR)", "min({vast})", "covar_pop({real}, {int})",
];
const WINDOWS = [
  "row_number() OVER (PARTITION BY # ORDER BY #, a.id)", "rank() OVER (ORDER BY # DESC)", "dense_rank() OVER (PARTITION BY # ORDER BY #)",
  "percent_rank() OVER (ORDER BY #)", "ntile(3) OVER (ORDER BY #, a.id)", "lag(#) OVER (PARTITION BY # ORDER BY a.id)",
  "lead(#, 2) OVER (ORDER BY #, a.id)", "first_value(#) OVER (PARTITION BY # ORDER BY a.id DESC)", "sum({int}) OVER (PARTITION BY #)",
  "sum({real}) OVER (ORDER BY #)", "count({any}) OVER (PARTITION BY # ORDER BY #)",
  "avg({int}) OVER (ORDER BY a.id ROWS BETWEEN 2 PRECEDING AND CURRENT ROW)", "max(#) OVER (ORDER BY a.id ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING)",
];
const JOINS = ["JOIN", "JOIN", "LEFT JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"];

/** @param {string[]} columns */
const named = (columns) => columns.map((column, at) => `${column} AS v${at}`).join(", ");
/** @param {unknown[]} columns */
const places = (columns) => columns.map((_, at) => at + 1);

class Writer {
  /** @param {Random} random */
  constructor(random) {
    this.random = random;
    [this.a, this.z] = ["a", "z"].map((alias) => new Expressions(random, [alias]));
  }

  /** @param {Expressions} terms */
  where(terms) {
    return this.random.below(2) ? "" : `WHERE ${terms.of("flag")}`;
  }

  /** The `FROM` and `WHERE` of a query, and the expressions that it can hold. */
  source() {
    const { random, a, z } = this;
    const [type, not] = [random.pick(TYPES), random.pick(["", "NOT"])];
    const equal = `${a.key(type)} = ${z.key(type)}`;
    const both = new Expressions(random, ["a", "z"]);
    const more = random.below(3) ? "" : `AND ${both.key("flag")}`;
    /** @type {[string, Expressions][]} */
    const sources = [
      ...Array(6).fill([`t AS a ${this.where(a)}`, a]),
      ...Array(3).fill([`t AS a ${random.pick(JOINS)} u AS z ON ${equal} ${more} ${this.where(both)}`, both]),
      [`t AS a, u AS z WHERE ${both.of("flag")}`, both],
      [`t AS a WHERE ${a.key(type)} ${not} IN (SELECT ${z.key(type)} FROM u AS z ${this.where(z)})`, a],
      [`t AS a WHERE ${not} EXISTS (SELECT 1 FROM u AS z WHERE ${equal})`, a],
      [`t AS a WHERE ${a.key(type)} >= (SELECT min(${z.of(type)}) FROM u AS z)`, a],
      [`(SELECT * FROM t AS z ORDER BY ${z.key()} DESC, id LIMIT 9) AS a`, a],
      [`(SELECT * FROM t UNION ALL SELECT * FROM u) AS a ${this.where(a)}`, a],
    ];
    return random.pick(sources);
  }

  /** @returns {[string, string[]]} a query with no order, and the columns that decide one */
  rows() {
    const [from, terms] = this.source();
    const columns = this.random.several(1, 3, () => terms.fill("{any}", 3));
    if (!this.random.below(4)) return [`SELECT DISTINCT ${named(columns)} FROM ${from}`, columns];
    if (!this.random.below(3)) columns.push(terms.fill(this.random.pick(INEXACT), 1));
    return [`SELECT ${named(columns)} FROM ${from}`, columns];
  }

  /** @returns {[string, string[]]} */
  groups() {
    const { random } = this;
    const [from, terms] = this.source();
    const keys = random.several(0, 3, () => terms.key());
    const columns = [...keys, ...random.several(1, 3, () => terms.fill(random.pick(AGGREGATES), 1))];
    const having = random.below(5) ? "" : `HAVING ${terms.fill(random.pick(["count(*) > 1", "sum({int}) > 0", "max({text}) > 'a'"]), 1)}`;
    return [`SELECT ${named(columns)} FROM ${from} ${keys.length ? `GROUP BY ${places(keys)}` : ""} ${having}`, columns];
  }

  /** @returns {[string, string[]]} */
  groupsOfGroups() {
    const { random, a } = this;
    const inner = `SELECT ${named([a.key(), a.key(), a.fill(random.pick(EXACT_AGGREGATES), 1)])} FROM t AS a GROUP BY 1, 2`;
    const columns = ["v0", "max(v1)", "min(v2)", "count(*)"];
    const keys = random.pick(["v0", "ROLLUP (v0)", "CUBE (v0, v1)"]);
    return [`WITH g AS (${inner}) SELECT ${columns} FROM g GROUP BY ${keys}`, columns];
  }

  /** @returns {[string, string[]]} */
  windows() {
    const { random, a } = this;
    const window = () => a.fill(random.pick(WINDOWS), 1).replaceAll("#", () => a.key());
    const columns = ["a.id", ...random.several(1, 2, window)];
    return [`SELECT ${named(columns)} FROM t AS a ${this.where(a)}`, columns];
  }

  /** @returns {[string, string[]]} */
  sets() {
    const { random, a, z } = this;
    const types = random.several(1, 2, () => random.pick(TYPES));
    const [left, right] = [a, z].map((terms) => named(types.map((type) => terms.of(type, 1))));
    const operation = random.pick(["UNION", "UNION ALL", "INTERSECT", "EXCEPT"]);
    return [`SELECT ${left} FROM t AS a ${this.where(a)} ${operation} SELECT ${right} FROM u AS z`, types];
  }
}

/** A query that gives at most `mostRows`. @param {Random} random @param {number} mostRows */
export function randomQuery(random, mostRows) {
  /** @type {("rows" | "groups" | "groupsOfGroups" | "windows" | "sets")[]} */
  const shapes = ["rows", "rows", "rows", "groups", "groups", "groups", "groups", "groupsOfGroups", "windows", "sets"];
  const [query, columns] = new Writer(random)[random.pick(shapes)]();
  const order = places(columns).map((place) => `${place}${random.pick(["", "", " DESC", " NULLS FIRST"])}`);
  return `${query} ORDER BY ${order.join(", ")} LIMIT ${random.pick([mostRows, mostRows, mostRows, "3 OFFSET 1"])}`;
}
