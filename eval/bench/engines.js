// The two engines, each started in a page of its own and driven the same way.

import { readFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";

import { build } from "esbuild-wasm";

import { openTapped } from "../browser/support/worker.js";

/**
 * @typedef {import("playwright-core").Page} Page
 * @typedef {object} Contender
 * @property {(page: Page, site: string) => Promise<void>} start leaves `input` ready for a file, and
 *   `readyAt`, `loaded` and `query` on the page's `globalThis`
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
    await connection.query("CREATE MACRO to_char(day, form) AS strftime(day, form)");
    globalThis.query = async (sql) => {
      const table = await connection.query(sql);
      const cell = (value) => (typeof value === "string" || value === null ? value : Number(value));
      return table.toArray().map((row) => row.toArray().map(cell));
    };
    globalThis.readyAt = performance.now();
    globalThis.loaded = async (file) => {
      await database.registerFileHandle(file.name, file, duckdb.DuckDBDataProtocol.BROWSER_FILEREADER, true);
      await connection.query("CREATE TABLE " + file.name.replace(".csv", "") + " AS FROM read_csv('" + file.name + "')");
    };`;
  const bundle = await build({ stdin: { contents, resolveDir: here }, bundle: true, format: "esm", write: false });
  /** @param {string} name */
  const own = (name) => readFile(`node_modules/@duckdb/duckdb-wasm/dist/${name}`);
  return {
    "duckdb.html": '<!doctype html><input type="file" data-testid="files"><script type="module" src="duckdb.js"></script>',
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
    await openTapped(page, site);
    await page.evaluate(() => {
      /** @param {string} sql */
      const query = async (sql) => {
        const { Ok, Err } = await Reflect.get(globalThis, "send")({ Run: { sql, parameters: [] } });
        if (Err) throw new Error(Err.message);
        return Ok.Result.head;
      };
      const count = () => document.querySelectorAll("[data-testid=table], [data-testid=problem]").length;
      const loaded = () =>
        new Promise((resolve) => {
          const before = count();
          new MutationObserver(() => count() > before && resolve(null)).observe(document.body, { childList: true, subtree: true });
        });
      Object.assign(globalThis, { query, loaded });
    });
  },
};
