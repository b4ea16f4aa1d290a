// Measures the built site, beside DuckDB-WASM where it has a like: `cargo xtask bench [--json] [PART...]`.

import { mkdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { parseArgs } from "node:util";

import { timeAnswers, timeDropping } from "./answers.js";
import { timeBoard, timeGrid } from "./board.js";
import { measureBulk, timeSchema } from "./companion.js";
import { writeCustomers, writeHeadlines, writeLedgers, writeReadings, writeSales, writeWide } from "./data.js";
import { measureDownloads } from "./downloads.js";
import { asktab } from "./engines.js";
import { timeFeatures } from "./features.js";
import { measureGrowth } from "./growth/index.js";
import { geometricMean, load, race } from "./race.js";
import { timeReconciling } from "./reconcile.js";
import { timeReports } from "./reports.js";
import { timeResolver } from "./resolver.js";
import { timeSearches } from "./search.js";
import { SHAPES } from "./shapes.js";
import { soak } from "./soak.js";
import { FOLDER, browser, freshPage, median, rounded, site, siteWithParser } from "./stage.js";
import { raceTerminal } from "./terminal.js";
import { timeWhy } from "./why.js";

const FILES = "target/bench";
const [SALES, READINGS, WIDE, HEADLINES] = ["sales", "readings", "wide", "headlines"].map((name) => `${FILES}/${name}.csv`);

/** @type {Record<string, Record<string, string>>} */
const COMPILED = JSON.parse(readFileSync(new URL("compiled.json", import.meta.url), "utf8"));

/** @param {string} shape @param {number} rows */
function writeShape(shape, rows) {
  const paths = SHAPES[shape].tables.map((name) => `${FILES}/${name}.csv`);
  SHAPES[shape].write(paths, rows);
  return paths;
}

/** @param {string} shape @param {number} rows @param {number} rounds */
const raceShape = (shape, rows, rounds) => race(writeShape(shape, rows), rows, COMPILED[shape], rounds);

/** @template T @param {(page: import("playwright-core").Page) => Promise<T>} measure */
async function alone(measure, address = site) {
  const page = await freshPage(asktab, address);
  return measure(page).finally(() => page.context().close());
}

/** @param {number} width */
async function loadWide(width) {
  writeWide(WIDE, 5_000, width);
  const loads = [];
  while (loads.length < 3) loads.push(await alone((page) => load(page, WIDE)));
  const [load_ms, peak] = [loads.map(({ ms }) => ms), loads.map(({ peak }) => peak)].map(median);
  return { file_mb: rounded(statSync(WIDE).size / 1e6), load_ms: rounded(load_ms), peak_mb: rounded(peak / 1e6) };
}

/** Each gives fields of the report. */
const PARTS = {
  downloads: async () => ({ downloads: await measureDownloads() }),
  small: async () => ({ small: await raceShape("sales", 100_000, 3) }),
  ...Object.fromEntries(Object.keys(SHAPES).map((shape) => [shape, async () => ({ [shape]: await raceShape(shape, 1_000_000, 3) })])),
  large: async () => ({ large: await raceShape("sales", 10_000_000, 1) }),
  async files() {
    const paths = Array.from({ length: 60 }, (_, at) => `${FILES}/table_${at}.csv`);
    paths.forEach((path, at) => writeWide(path, 200, 6, `part_${at}`));
    return { files_ms: { 6: await alone((page) => timeDropping(page, paths.slice(0, 6))), 60: await alone((page) => timeDropping(page, paths)) } };
  },
  wide: async () => ({ wide: { "200 columns": await loadWide(200), "2000 columns": await loadWide(2_000) } }),
  async answers() {
    writeSales(SALES, 1_000_000);
    return { enter_to_chart: await timeAnswers(SALES) };
  },
  async resolver() {
    // The first question also indexes the table's values.
    const [first, ...rest] = await alone((page) => timeResolver(page, 7), siteWithParser);
    return { resolve_ms: median([first, ...rest]), first_resolve_ms: first, worst_resolve_ms: Math.max(...rest) };
  },
  async board() {
    writeSales(SALES, 1_000_000);
    return { ...(await alone((page) => timeBoard(page, SALES))), ...(await alone((page) => timeGrid(page, SALES))) };
  },
  async why() {
    writeSales(SALES, 1_000_000, 0.1);
    const times = await alone((page) => timeWhy(page, SALES, 5));
    return { why_ms: median(times), worst_why_ms: Math.max(...times) };
  },
  async report() {
    writeSales(SALES, 1_000_000);
    writeReadings(READINGS, 1_000_000);
    const [sales, readings] = [await alone((page) => timeReports(page, SALES, 3)), await alone((page) => timeReports(page, READINGS, 3))];
    return { report_ms: { sales, readings }, worst_report_ms: Math.max(...sales, ...readings) };
  },
  async search() {
    writeHeadlines(HEADLINES, 100_000);
    return alone((page) => timeSearches(page, HEADLINES));
  },
  async features() {
    const [train, events] = [`${FILES}/train.csv`, `${FILES}/events.csv`];
    writeCustomers(train, events, 100_000);
    return alone((page) => timeFeatures(page, [train, events]));
  },
  async reconcile() {
    const [books, bank] = [`${FILES}/books.csv`, `${FILES}/bank.csv`];
    writeLedgers(books, bank, 100_000);
    return { reconcile_ms: await alone((page) => timeReconciling(page, [books, bank], 3)) };
  },
  async soak() {
    writeSales(SALES, 100_000);
    return { soak: await soak(SALES) };
  },
};

/** These need a native build, servers and 5 GB of disk, so they run only by name. */
const COMPANION_PARTS = {
  terminal: async () => ({ terminal: raceTerminal(["sales", "events", "panel"].map((shape) => [writeShape(shape, 1_000_000)[0], Object.values(COMPILED[shape])[3]])) }),
  growth: () => measureGrowth(FILES),
  schema: async () => ({ schema: await timeSchema(FOLDER) }),
  bulk: async () => ({ bulk: await measureBulk(SALES) }),
};
const ALL_PARTS = { ...PARTS, ...COMPANION_PARTS };

/** @typedef {Awaited<ReturnType<typeof race>>} Race */
/** By how much Asktab's times grow from one size to the next. @param {Race} from @param {Race} to */
function growth(from, to) {
  const queries = Object.keys(to.queries).map((name) => to.queries[name].asktab_ms / from.queries[name].asktab_ms);
  const load = to.load.asktab_ms / from.load.asktab_ms;
  return { load: rounded(load, 1), queries: rounded(geometricMean(queries), 1), worst_query: rounded(Math.max(...queries), 1) };
}

/** @type {Record<string, any>} */
const report = { browser: browser.version() };
try {
  const { values, positionals } = parseArgs({ options: { json: { type: "boolean" } }, allowPositionals: true });
  const named = positionals.flatMap((name) => (name === "million" ? Object.keys(SHAPES) : name));
  const unknown = named.find((name) => !Object.hasOwn(ALL_PARTS, name));
  if (unknown) throw new Error(`There is no part "${unknown}". The parts are ${Object.keys(ALL_PARTS).join(", ")}.`);
  mkdirSync(FILES, { recursive: true });
  for (const [name, measure] of Object.entries(positionals.length ? ALL_PARTS : PARTS)) {
    if (positionals.length && !named.includes(name)) continue;
    const figures = await measure();
    console.dir(figures, { depth: null, breakLength: 140 });
    Object.assign(report, figures);
  }
  /** @type {Race[]} */
  const races = Object.keys(SHAPES).flatMap((shape) => report[shape] ?? []);
  if (races.length) {
    /** @param {(race: Race) => number} ratio */
    const worst = (ratio) => Math.max(...races.map(ratio));
    const ratios = { load_ratio: worst((it) => it.load.ratio), query_ratio: worst((it) => it.query_ratio), worst_query_ratio: worst((it) => it.worst_query_ratio) };
    console.dir(ratios);
    Object.assign(report, ratios);
  }
  if (report.small && report.sales && report.large) {
    report.ten_times_the_rows = { to_a_million: growth(report.small, report.sales), to_ten_million: growth(report.sales, report.large) };
    console.table(report.ten_times_the_rows);
  }
  if (values.json) console.log(JSON.stringify(report));
} finally {
  await browser.close();
  rmSync(FILES, { recursive: true, force: true });
}
