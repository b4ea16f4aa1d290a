// The two engines, each started in a page of its own and driven the same way.

import { readFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";

import { build } from "esbuild-wasm";

/**
 * @typedef {import("playwright-core").Page} Page
 * @typedef {object} Contender
 * @property {(page: Page, site: string) => Promise<void>} start leaves `input` ready for a file, and
 *   `loaded` and `query` on the page's `globalThis`
 */

const here = fileURLToPath(new URL(".", import.meta.url));

/** The files of DuckDB's page, to be served beside the site. */
export async function duckdbFiles() {
  const contents = `
    import * as duckdb from "@duckdb/duckdb-wasm";
    const database = new duckdb.AsyncDuckDB(new duckdb.VoidLogger(), new Worker("duckdb-eh.js"));
    await database.instantiate(new URL("duckdb-eh.wasm", location.href).href);
    const connection = await database.connect();
    await connection.query("SET autoinstall_known_extensions = false; SET autoload_known_extensions = false");
    globalThis.query = async (sql) => {
      const table = await connection.query(sql);
      const cell = (value) => (typeof value === "string" ? value : Number(value));
      return table.toArray().map((row) => row.toArray().map(cell));
    };
    globalThis.loaded = async (file) => {
      await database.registerFileHandle("sales.csv", file, duckdb.DuckDBDataProtocol.BROWSER_FILEREADER, true);
      await connection.query("CREATE TABLE sales AS FROM read_csv('sales.csv')");
    };`;
  const bundle = await build({ stdin: { contents, resolveDir: here }, bundle: true, format: "esm", write: false });
  /** @param {string} name */
  const own = (name) => readFile(`${here}node_modules/@duckdb/duckdb-wasm/dist/${name}`);
  return {
    "duckdb.html": '<!doctype html><input type="file"><script type="module" src="duckdb.js"></script>',
    "duckdb.js": bundle.outputFiles[0].text,
    "duckdb-eh.js": await own("duckdb-browser-eh.worker.js"),
    "duckdb-eh.wasm": await own("duckdb-eh.wasm"),
  };
}

/** @type {Contender} */
export const duckdb = {
  async start(page, site) {
    await page.goto(`${site}duckdb.html`);
    await page.waitForFunction(() => "loaded" in globalThis);
  },
};

/** The file goes through the page. Queries go straight to its worker, as DuckDB's do.
 * @type {Contender} */
export const asktab = {
  async start(page, site) {
    await page.addInitScript(() => {
      globalThis.Worker = class extends Worker {
        /** @param {string} url */
        constructor(url) {
          super(url);
          /** @returns {Promise<any>} */
          const next = () =>
            new Promise((resolve) => this.addEventListener("message", ({ data }) => resolve(JSON.parse(data)), { once: true }));
          /** @param {object} request */
          const send = async (request) => {
            this.postMessage([JSON.stringify({ id: 0, request })]);
            const { outcome } = (await next()).Done;
            if (outcome.Err) throw new Error(outcome.Err.message);
            return outcome.Ok;
          };
          /** @param {string} sql */
          const query = async (sql) => (await send({ Run: { sql, parameters: [] } })).Result.head;
          const loaded = () =>
            new Promise((resolve) => {
              const look = () => document.querySelector("[data-testid=table], [data-testid=problem]") && resolve(null);
              new MutationObserver(look).observe(document.body, { childList: true, subtree: true });
            });
          next().then(() => Object.assign(globalThis, { send, query, loaded }));
        }
      };
    });
    await page.goto(site);
    while (!(await page.evaluate(() => "loaded" in globalThis))) await page.waitForTimeout(100);
  },
};
