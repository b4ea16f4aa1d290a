// Random tables, as text that each engine casts to the same types.

/** @typedef {import("./random.js").Random} Random */

const WORDS = [
  ..."a A b ab Ab abc b_c 50% it's x,y Қала қала Алматы ёж Ёж é É 北京 北京市 🙂 a🙂b 007 12".split(" "),
  'say "hi"',
  "two words",
  "a text of more than sixteen bytes",
  "a text of less than sixteen bytes",
];
/** A column that holds this is not kept as codes, and takes the engine's other path. */
const LONG_TEXT = "long".repeat(150);
const DAYS = ["2024-02-29", "2023-12-31", "2024-01-01", "2024-12-30", "2021-01-03", "2024-03-31"];
const FAR_DAYS = ["1969-12-31", "1900-03-01", "2999-12-31"];
const BIG = ["9223372036854775807", "-9223372036854775807", "9007199254740993", "4294967296", "-2147483649", "0", "1"];
const FAR = ["1e150", "-1e150", "1e-150", "0.1", "123456789.123456789", "0", "9007199254740992"];

/** @param {Random} random @param {number} span @param {number} step in seconds */
const moment = (random, span, step) => new Date(Date.UTC(2023, 11, 29) + random.below(span) * step * 1000).toISOString();

/** Each column's type, and its cell in a table that is `odd` or not. Quarters add up exactly in any order.
 * @type {Record<string, [string, (random: Random, odd: boolean) => unknown]>} */
const COLUMNS = {
  k: ["BIGINT", (random) => random.below(5)],
  n: ["BIGINT", (random) => random.below(201) - 100],
  x: ["DOUBLE", (random) => (random.below(801) - 400) / 4],
  big: ["BIGINT", (random) => random.pick(BIG)],
  far: ["DOUBLE", (random) => random.pick(FAR)],
  s: ["VARCHAR", (random, odd) => (odd && !random.below(9) ? LONG_TEXT : random.pick(WORDS))],
  c: ["VARCHAR", (random) => random.pick(WORDS.slice(0, 4))],
  d: ["DATE", (random, odd) => (random.below(2) ? moment(random, 500, 86_400).slice(0, 10) : random.pick(odd ? FAR_DAYS : DAYS))],
  ts: ["TIMESTAMP", (random, odd) => moment(random, 400, odd ? -6_000_007 : 1_237).slice(0, 19).replace("T", " ")],
  b: ["BOOLEAN", (random) => random.pick([true, false])],
};

export const NAMES = ["id", ...Object.keys(COLUMNS)];
export const CASTS = [["id", "BIGINT"], ...Object.entries(COLUMNS).map(([name, [type]]) => [name, type])]
  .map(([name, type]) => `CAST(${name} AS ${type}) AS ${name}`)
  .join(", ");

/** @param {Random} random @param {number} count @returns {(string | null)[][]} */
export function randomRows(random, count) {
  const columns = Object.values(COLUMNS).map(([, cell]) => {
    const [blanks, odd] = [random.pick([0, 0, 1, 1, 1, 2, 5, 10]), !random.below(3)];
    return () => (random.below(10) < blanks ? null : String(cell(random, odd)));
  });
  return Array.from({ length: count }, (_, id) => [String(id), ...columns.map((cell) => cell())]);
}
