// Random expressions of a given type.
//
// In a form, `{int}` stands for a smaller expression, `@` for a table's alias, and `«a¦b»` for a
// difference that docs/sql.md lists: Asktab is given a, and DuckDB b.

/** @typedef {"int" | "real" | "text" | "date" | "time" | "flag"} Type */

/** @type {Type[]} */
export const TYPES = ["int", "real", "text", "text", "date", "time", "flag"];

/** @type {Record<string, string[]>} */
const LEAVES = {
  int: ["@k", "@k", "@n", "@n", "@id", "{small}"],
  real: ["@x", "@x", "@x", "2.5e0", "(-0.25e0)"],
  text: ["@s", "@s", "@c", "@c", "{word}"],
  date: ["@d", "@d", "@d", "DATE '2024-02-29'"],
  time: ["@ts", "@ts", "@ts", "TIMESTAMP '2024-01-01 00:00:00'"],
  flag: ["@b", "(@k = {small})", "(@c = {word})", "(@n > {small})", "(@s IS NULL)", "(@d >= DATE '2024-03-01')"],
  small: ["0", "1", "2", "3", "(-2)"],
  place: ["1", "2", "3"],
  word: ["'a'", "'A'", "'ab'", "''", "'қала'", "'北京'", "'it''s'", "'🙂'", "'absent'"],
  pattern: ["'a%'", "'%B%'", "'_'", "'%АЛ%'", "'北_'", "'%'", "'%é'", "'%s_x%'"],
  compare: ["=", "<>", "<", "<=", ">", ">=", "IS DISTINCT FROM", "IS NOT DISTINCT FROM"],
  unit: ["'year'", "'quarter'", "'month'", "'week'", "'day'"],
  part: ["'year'", "'quarter'", "'month'", "'week'", "'day'", "'dow'", "'isodow'", "'doy'"],
  format: ["'%Y-%m'", "'%Y'", "'%d.%m.%Y'", "'%j'"],
  huge: ["@big", "@big", "(@big // {place})", "(@big % 7)", "(-@big)", "abs(@big)", "(@big - @k)", "(@big * @k)"],
  vast: ["@far", "(@far * @x)", "(-@far)", "(@far + @x)", "abs(@far)"],
};

/** `T` is the form's own type. */
const OF_ANY_TYPE = [
  "coalesce({T}, {T})",
  "nullif({T}, {T})",
  "CASE WHEN {flag} THEN {T} END",
  "CASE WHEN {flag} THEN {T} WHEN {flag} THEN {T} ELSE {T} END",
  "CASE {text} WHEN {word} THEN {T} ELSE {T} END",
  "greatest({T}, {T})",
  "least({T}, {T})",
];

/** @type {Record<string, string[]>} */
const FORMS = {
  int: [
    "({int} + {int})", "({int} - {int})", "({int} * {int})", "({int} % {int})", "({int} // {int})", "abs({int})", "(- {int})",
    "length({text})", "instr({text}, {text})", "CAST(«¦trunc»({real}) AS BIGINT)", "CAST({flag} AS BIGINT)", "TRY_CAST(@s AS BIGINT)",
    "date_part({part}, {date})", "date_part({part}, {time})", "year({date})", "month({time})", "hour({time})", "minute({time})",
    "({date} - {date})", "date_diff('day', {date}, {date})",
  ],
  real: [
    "({real} + {real})", "({real} - {int})", "({real} * {real})", "abs({real})", "(- {real})", "CAST({int} AS DOUBLE)",
    "floor({real})", "ceil({real})", "round({real})", "({int} / 4)", "({real} / 2)",
  ],
  text: [
    "lower({text})", "upper({text})", "({text} || {text})", "concat({text}, {text})", "substr({text}, {place}, {place})",
    "left({text}, {small})", "right({text}, {small})", "replace({text}, 'a', {word})", "trim({text})", "reverse({text})",
    "split_part({text}, ' ', {place})", "lpad({text}, 4, '.')", "CAST({int} AS VARCHAR)", "CAST({huge} AS VARCHAR)",
    "CAST({date} AS VARCHAR)", "strftime({date}, {format})", "strftime({time}, {format})", "strftime({time}, '%d %H')",
    "strftime({time}, '%H:%M')", "monthname({date})", "dayname({time})",
  ],
  date: [
    "«¦CAST(»date_trunc({unit}, {date})«¦ AS DATE)»", "«¦CAST(»date_trunc({unit}, {time})«¦ AS DATE)»", "({date} + {small})",
    "CAST({date} + INTERVAL 1 MONTH AS DATE)", "CAST({time} AS DATE)", "last_day({date})",
  ],
  time: ["date_trunc('hour', {time})", "date_trunc('minute', {time})", "({time} + INTERVAL 90 MINUTE)", "CAST({date} AS TIMESTAMP)"],
  flag: [
    ...TYPES.flatMap((type) => [`({${type}} {compare} {${type}})`, `({${type}} IS NULL)`]),
    "({int} {compare} {real})", "({date} {compare} {time})", "({huge} {compare} {huge})", "({vast} {compare} {vast})",
    "({flag} AND {flag})", "({flag} OR {flag})", "(NOT {flag})", "({flag} IS TRUE)", "({flag} IS NOT FALSE)",
    "({text} IN ({word}, {word}))", "({text} NOT IN ({word}, {text}, NULL))", "({int} IN (0, 1, 2, 3, 4))", "({int} NOT IN ({small}, {int}))",
    "({int} BETWEEN {small} AND {int})", "({date} BETWEEN {date} AND DATE '2024-06-30')",
    "({text} «LIKE¦ILIKE» {pattern})", "({text} NOT «LIKE¦ILIKE» {pattern})", "starts_with({text}, {text})", "contains({text}, {word})",
  ],
};

/** Their results are rounded, so they are shown but never compared, grouped or summed. */
export const INEXACT = [
  "({real} / «¦nullif(»{int}«¦, 0)»)", "({int} / «¦nullif(»{int}«¦, 0)»)", "sqrt(abs({real}))", "{vast}", "round({real} / 8, 1)", "power({real}, 2)",
];

export class Expressions {
  /** @param {import("./random.js").Random} random @param {string[]} aliases */
  constructor(random, aliases) {
    this.random = random;
    this.aliases = aliases;
  }

  /** @param {string} form @param {number} depth @returns {string} */
  fill(form, depth = 2) {
    const filled = form.replaceAll("@", () => `${this.random.pick(this.aliases)}.`);
    return filled.replace(/\{(\w+)\}/g, (_, type) => this.of(type === "any" ? this.random.pick(TYPES) : type, depth));
  }

  /** @param {string} type @param {number} depth */
  of(type, depth = 2) {
    const { random } = this;
    if (!FORMS[type] || depth <= 0 || !random.below(3)) return this.fill(random.pick(LEAVES[type]), 0);
    return this.fill(random.pick(random.below(5) ? FORMS[type] : OF_ANY_TYPE).replaceAll("{T}", `{${type}}`), depth - 1);
  }

  /** One that reads a column, as a key must. @param {string} type @param {number} depth @returns {string} */
  key(type = this.random.pick(TYPES), depth = 1) {
    const key = this.of(type, depth);
    return this.aliases.some((alias) => key.includes(`${alias}.`)) ? key : this.key(type, depth);
  }
}

/** The query for Asktab, and for DuckDB. @param {string} marked */
export const spellings = (marked) => ["$1", "$2"].map((side) => marked.replace(/«(.*?)¦(.*?)»/g, side));
