// `asktab mcp` from the release archive, driven by the protocol's own client.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { after, test } from "node:test";

import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const folder = mkdtempSync(`${tmpdir()}/asktab-mcp-`);
after(() => rmSync(folder, { recursive: true }));
execFileSync("tar", ["-xzf", process.env.ASKTAB_ARCHIVE, "-C", folder, "--strip-components=1"]);
writeFileSync(
  `${folder}/staff.csv`,
  "Name,Country,Salary\nZelda Quimby,Netherlands,73019\nOtto Varga,Netherlands,61207\nIdris Mbeki,Zanzibar,58331\nPia Lund,Zanzibar,90443\n",
);
/** Every cell, and the totals that the calls below come to. */
const MARKERS = /Zelda|Quimby|Otto|Varga|Idris|Mbeki|Pia |Lund|Netherlands|Zanzibar|73,?019|61,?207|58,?331|90,?443|134,?226|148,?774|283,?000/;

async function connect(t, ...words) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport({ command: `${folder}/asktab`, args: ["mcp", "staff.csv", ...words], cwd: folder, stderr: "ignore" }));
  t.after(() => client.close());
  async function call(name, given = {}) {
    const { content, isError } = await client.callTool({ name, arguments: given });
    const link = /http:\S+/.exec(content[0].text)?.[0];
    return { text: content[0].text.replace(link, ""), link, isError };
  }
  return { client, call };
}

const seenAt = async (link) => (await fetch(link)).text();

test("at schema the assistant gets shapes, the person gets figures, and the ledger has every call", async (t) => {
  const { client, call } = await connect(t, "--ledger", "ledger.jsonl");
  assert.deepEqual((await client.listTools()).tools.map((it) => it.name).sort(), ["ask", "describe_tables", "run_sql"]);
  const replies = [
    await call("describe_tables"),
    await call("ask", { question: "total salary in zanzibar" }),
    await call("run_sql", { sql: `SELECT sum("Salary") FROM staff WHERE "Country" = 'Нидерланды'` }),
    await call("run_sql", { sql: "SELECT * FROM staff" }),
    await call("run_sql", { sql: 'SELECT CAST("Name" AS INTEGER) FROM staff' }),
    await call("run_sql", { sql: "DROP TABLE staff" }),
    await call("run_sql", { sql: `SELECT * FROM staff WHERE "Name" = 'Zelma'` }),
    await call("ask", { question: "salary of quimbi" }),
    await call("ask", { question: "total salary in zanzibar and netherlands" }),
    await call("ask", { question: "the weather" }),
  ];
  for (const { text } of replies) assert.doesNotMatch(text, MARKERS);
  const [tables, asked, bound, all, failed, refused] = replies;
  assert.match(tables.text, /"Salary" number/);
  assert.match(asked.text, /one row[^]*sum\("staff"\."Salary"\)/);
  assert.match(await seenAt(asked.link), /148,774/);
  assert.match(await seenAt(bound.link), /134,226/);
  assert.match(all.text, /text, text, number.*several rows/);
  assert.deepEqual([failed.isError, refused.isError, replies.at(-1).isError], [true, true, true]);
  assert.equal((await fetch(all.link.replace(/token=.*/, "token=0"))).status, 403);

  const ledger = readFileSync(`${folder}/ledger.jsonl`, "utf8").trim().split("\n").map((line) => JSON.parse(line));
  assert.deepEqual(ledger.map((it) => it.reply.replace(/http:\S+/, "")), replies.map((it) => it.text));
  assert.deepEqual(ledger[5].call, { tool: "run_sql", arguments: { sql: "DROP TABLE staff", title: "" } });
});

test("a higher level shows what it shows a model", async (t) => {
  const [total, rows] = [{ sql: 'SELECT sum("Salary") FROM staff' }, { sql: "SELECT * FROM staff" }];
  const summaries = await connect(t, "--disclose", "summaries");
  assert.match((await summaries.call("run_sql", total)).text, /283000/);
  assert.doesNotMatch((await summaries.call("run_sql", rows)).text, MARKERS);
  assert.match((await (await connect(t, "--disclose", "samples")).call("run_sql", rows)).text, /Zelda Quimby/);
});
