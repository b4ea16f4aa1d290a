// DuckDB in this process, giving cells as Asktab writes them.

import { createRequire } from "node:module";

import { CASTS, NAMES } from "./tables.js";

const require = createRequire(import.meta.url);
const duckdb = require("@duckdb/duckdb-wasm/dist/duckdb-node-blocking.cjs");

/** @param {unknown} value @param {string} type Arrow's name for it */
function cell(value, type) {
  if (value === null || typeof value === "string" || typeof value === "boolean") return value;
  if (/^(Date|Timestamp)/.test(type)) return new Date(Number(value)).toISOString().slice(0, type.startsWith("Date") ? 10 : 19);
  return Number.isFinite(Number(value)) ? Number(value) : null;
}

export async function startDuckdb() {
  const module = { mainModule: require.resolve("@duckdb/duckdb-wasm/dist/duckdb-eh.wasm") };
  const database = await duckdb.createDuckDB({ mvp: module, eh: module }, new duckdb.VoidLogger(), duckdb.NODE_RUNTIME);
  await database.instantiate();
  database.open({ query: { castDecimalToDouble: true } });
  const connection = database.connect();
  connection.query("SET autoinstall_known_extensions = false; SET autoload_known_extensions = false");
  // In this version, each takes `date_trunc` of a blank for a date.
  connection.query("SET disabled_optimizers = 'statistics_propagation,expression_rewriter'");
  return {
    /** @param {string} name @param {string} csv */
    load(name, csv) {
      database.registerFileText(`${name}.csv`, csv);
      const columns = NAMES.map((column) => `'${column}': 'VARCHAR'`);
      const file = `read_csv('${name}.csv', header = true, auto_detect = false, quote = '"', escape = '"', columns = {${columns}})`;
      connection.query(`CREATE OR REPLACE TABLE ${name} AS SELECT ${CASTS} FROM ${file}`);
      database.dropFile(`${name}.csv`);
    },
    /** @param {string} sql @returns {{ rows?: unknown[][], error?: string }} */
    run(sql) {
      try {
        const table = connection.query(sql);
        const columns = table.schema.fields.map((field, at) => [...table.getChildAt(at)].map((value) => cell(value, String(field.type))));
        return { rows: Array.from({ length: table.numRows }, (_, at) => columns.map((column) => column[at])) };
      } catch (error) {
        return { error: String(error) };
      }
    },
  };
}
