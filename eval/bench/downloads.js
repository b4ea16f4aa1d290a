// The sizes of the site's parts.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";

import { FOLDER, freshPage, rounded, site } from "./stage.js";

const LATER = { engine: /engine\/main/, rest_of_page: /split_rest|echarts\.min/, formats: /split_extras|engine\/chunk/, learner: /split_learner/, documents: /reader\/main/ };

/** @param {string[]} files */
function sizeOf(files) {
  const contents = files.map((file) => readFileSync(join(FOLDER, file)));
  /** @param {Buffer[]} all */
  const megabytes = (all) => rounded(all.reduce((sum, it) => sum + it.length, 0) / 1e6, 2);
  return { raw_mb: megabytes(contents), gzipped_mb: megabytes(contents.map((it) => gzipSync(it, { level: 9 }))) };
}

/** The first screen is what a page fetches before it takes a file, while the later parts are held back. */
export async function measureDownloads() {
  const [page, fetched] = [await freshPage(), new Set()];
  for (const pattern of Object.values(LATER)) await page.route(pattern, () => {});
  page.on("response", (response) => fetched.add(response.url().slice(site.length) || "index.html"));
  await page.goto(site, { waitUntil: "domcontentloaded" });
  await page.getByTestId("sample-en").waitFor();
  await page.getByTestId("files").setInputFiles({ name: "a.csv", mimeType: "text/csv", buffer: Buffer.from("a,b\n1,2\n") });
  assert.match(await page.getByTestId("loading").innerText(), /a\.csv/);
  await page.context().close();
  const files = readdirSync(FOLDER, { recursive: true, encoding: "utf8" });
  const later = Object.entries(LATER).map(([name, pattern]) => [name, sizeOf(files.filter((file) => pattern.test(file)))]);
  return { first_screen: sizeOf([...fetched]), ...Object.fromEntries(later) };
}
