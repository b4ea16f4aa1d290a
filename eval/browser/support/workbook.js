// The least that a workbook must hold, for tests that make their own.

import { crc32 } from "node:zlib";

const SCHEMAS = "http://schemas.openxmlformats.org";

/** Little-endian fields, each as its size in bytes and its value. */
function fields(...pairs) {
  return Buffer.concat(pairs.map(([size, value]) => Buffer.from(Uint32Array.of(value).buffer, 0, size)));
}

function zip(files) {
  const [bodies, listed] = [[], []];
  for (const [name, data] of Object.entries(files).map((it) => it.map((text) => Buffer.from(text)))) {
    const header = fields([2, 20], [4, 0], [2, 0], [2, 33], [4, crc32(data)], [4, data.length], [4, data.length], [2, name.length], [2, 0]);
    listed.push(fields([4, 0x02014b50], [2, 20]), header, Buffer.alloc(10), fields([4, Buffer.concat(bodies).length]), name);
    bodies.push(fields([4, 0x04034b50]), header, name, data);
  }
  const [body, list, count] = [Buffer.concat(bodies), Buffer.concat(listed), Object.keys(files).length];
  return Buffer.concat([body, list, fields([4, 0x06054b50], [4, 0], [2, count], [2, count], [4, list.length], [4, body.length], [2, 0])]);
}

/** One sheet of numbers, nulls and texts that need no escaping. */
export function workbook(name, rows) {
  const cell = (value, place) =>
    typeof value === "number" ? `<c r="${place}"><v>${value}</v></c>` : value === null ? "" : `<c r="${place}" t="inlineStr"><is><t>${value}</t></is></c>`;
  const lines = rows.map((row, at) => `<row r="${at + 1}">${row.map((value, nth) => cell(value, `${String.fromCharCode(65 + nth)}${at + 1}`)).join("")}</row>`);
  const link = (kind, target) =>
    `<Relationships xmlns="${SCHEMAS}/package/2006/relationships"><Relationship Id="r1" Type="${SCHEMAS}/officeDocument/2006/relationships/${kind}" Target="${target}"/></Relationships>`;
  const buffer = zip({
    "_rels/.rels": link("officeDocument", "xl/workbook.xml"),
    "xl/workbook.xml": `<workbook xmlns="${SCHEMAS}/spreadsheetml/2006/main" xmlns:r="${SCHEMAS}/officeDocument/2006/relationships"><sheets><sheet name="Budget" sheetId="1" r:id="r1"/></sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": link("worksheet", "worksheets/sheet1.xml"),
    "xl/worksheets/sheet1.xml": `<worksheet xmlns="${SCHEMAS}/spreadsheetml/2006/main"><sheetData>${lines.join("")}</sheetData></worksheet>`,
  });
  return { name, mimeType: "application/octet-stream", buffer };
}
