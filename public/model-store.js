// The weights of language models, in the origin-private file system.
//
// A model lies in numbered parts, so that a download goes on from where it stopped, and is marked once it is whole.

import { Writer } from "./writer.js";

export const FOLDER = "asktab models";
const WHOLE = "whole";
const PART_BYTES = 32 << 20;
/** A browser holds no larger buffer. */
const MOST_BYTES = 2 ** 31;

const writer = new Writer();
const folder = async () => (await navigator.storage.getDirectory()).getDirectoryHandle(FOLDER, { create: true });

/** @returns {Promise<{ file: string, model: string, part: string }[]>} */
async function entries() {
  const files = [];
  for await (const file of (await folder()).keys()) files.push(file);
  return files.sort().map((file) => ({ file, model: file.slice(0, file.lastIndexOf("#")), part: file.slice(file.lastIndexOf("#") + 1) }));
}

/** The names of the whole models. */
export const list = async () => (await entries()).filter(({ part }) => part === WHOLE).map(({ model }) => model);

/** As much of the model as there is. @param {string} name */
export async function read(name) {
  const [own, parts] = [await folder(), (await entries()).filter(({ model, part }) => model === name && part !== WHOLE)];
  return new Blob(await Promise.all(parts.map(async ({ file }) => (await own.getFileHandle(file)).getFile())));
}

/** @param {string} name */
export async function remove(name) {
  const own = await folder();
  for (const { file, model } of (await entries()).reverse()) if (model === name) await own.removeEntry(file);
}

/**
 * @param {string} name
 * @param {number} size
 * @param {(start: number, end: number) => Promise<Blob>} part the bytes from `start`, up to `end`
 * @param {(share: number) => void} onProgress
 */
async function fill(name, size, part, onProgress) {
  if (size >= MOST_BYTES) throw new Error("A model of 2 GB or more does not fit in a tab. Choose a smaller one.");
  for (let start = (await read(name)).size; start < size; ) {
    onProgress(start / size);
    const bytes = await part(start, Math.min(size, start + PART_BYTES));
    await writer.write(FOLDER, `${name}#${String(start).padStart(10, "0")}`, bytes);
    start += bytes.size;
  }
}

/** @param {string} name */
const markWhole = (name) => writer.write(FOLDER, `${name}#${WHOLE}`, new Blob([WHOLE]));

/**
 * Keeps a file that the person picked.
 * @param {File} file
 * @param {(share: number) => void} onProgress
 */
export async function add(file, onProgress) {
  if ((await file.slice(0, 4).text()) !== "GGUF") throw new Error("This file is no model: it is not in the GGUF format.");
  await remove(file.name);
  await fill(file.name, file.size, async (start, end) => file.slice(start, end), onProgress);
  await markWhole(file.name);
}

/**
 * @param {Window} frame whose policy lets it reach the hub alone
 * @param {string} url of a file on the hub, whose last part names the model
 * @param {(share: number) => void} onProgress
 */
export async function download(frame, url, onProgress) {
  const name = url.slice(url.lastIndexOf("/") + 1);
  /** @param {string} address @param {HeadersInit} headers */
  const get = async (address, headers = {}) => {
    const broken = () => Promise.reject(new Error("The download broke off. Start it again, and it goes on from where it stopped."));
    const response = await frame.fetch(address, { headers, credentials: "omit", referrerPolicy: "no-referrer", cache: "no-store" }).catch(broken);
    if (!response.ok) throw new Error(`The model hub answered with status ${response.status}.`);
    return new Blob([await response.arrayBuffer().catch(broken)]);
  };
  // In place of a large file, the repository holds its checksum and its size.
  const [, checksum, size] = /^oid sha256:(\w{64})\nsize (\d+)$/m.exec(await (await get(url.replace("/resolve/", "/raw/"))).text()) ?? [];
  if (!checksum) throw new Error("The model hub gave no checksum for the file.");
  await fill(name, Number(size), (start, end) => get(url, { range: `bytes=${start}-${end - 1}` }), onProgress);
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", await (await read(name)).arrayBuffer()));
  if (Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("") !== checksum) {
    await remove(name);
    throw new Error("The download does not match the hub's checksum, and was removed. Start it again.");
  }
  await markWhole(name);
}
