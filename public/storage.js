// The saved work's folder in the browser's origin-private file system.

import { DATABASE } from "./linked.js";
import { FOLDER as MODELS } from "./model-store.js";
import { Writer } from "./writer.js";

const FOLDER = "asktab";
const IN_USE = "asktab.file.";
const writer = new Writer();
const erasures = new BroadcastChannel("asktab.erased");

/** @param {unknown} error */
function ifMissing(error) {
  if (!(error instanceof DOMException && error.name === "NotFoundError")) throw error;
  return undefined;
}

/** Only a write makes the folder, so that nothing is stored unasked. */
async function folder() {
  return (await navigator.storage.getDirectory()).getDirectoryHandle(FOLDER).catch(ifMissing);
}

/**
 * The browser frees a lock when its tab ends, however it ends.
 * @param {string} name
 * @param {LockMode} mode
 * @returns {Promise<() => Promise<unknown>>} frees it
 */
function hold(name, mode) {
  return new Promise((held, failed) => {
    /** @type {Promise<unknown>} */
    const freed = navigator.locks.request(name, { mode }, () => new Promise((free) => held(() => (free(undefined), freed)))).catch(failed);
  });
}

async function heldLocks() {
  const { held = [] } = await navigator.locks.query();
  return held.map(({ name }) => name);
}

export async function lock() {
  if (!isSecureContext) throw new Error("browsers store files only for pages served over HTTPS");
  const free = await hold("asktab.saving", "exclusive");
  return () => (writer.stop(), free());
}

/** Also counts this tab as open from now on. */
export async function isOpenElsewhere() {
  await hold("asktab.open", "shared");
  return (await heldLocks()).filter((name) => name === "asktab.open").length > 1;
}

/** @type {Map<string, () => Promise<unknown>>} */
const inUse = new Map();

/**
 * Tells every tab that this one reads these files where they lie, and no others.
 * @param {string[]} names
 */
export async function use(names) {
  for (const name of names) if (!inUse.has(name)) inUse.set(name, await hold(IN_USE + name, "shared"));
  for (const [name, free] of inUse) if (!names.includes(name) && inUse.delete(name)) await free();
}

/** @param {string} name */
export async function read(name) {
  const handle = await (await folder())?.getFileHandle(name).catch(ifMissing);
  return handle?.getFile();
}

/**
 * A write that stops part of the way leaves a shorter file.
 * @param {string} name
 * @param {Blob} content
 */
export function write(name, content) {
  return writer.write(FOLDER, name, content);
}

/** @param {string} name */
export async function remove(name) {
  await (await folder())?.removeEntry(name).catch(ifMissing);
}

/**
 * Spares what any tab still uses.
 * @param {string[]} names
 */
export async function removeAllBut(names) {
  const [own, kept, locks] = [await folder(), new Set(names), await heldLocks()];
  if (!own) return;
  const others = [];
  for await (const name of own.keys()) if (!kept.has(name) && !locks.includes(IN_USE + name)) others.push(name);
  for (const name of others) await own.removeEntry(name);
}

/** Asks the browser never to clear the folder by itself, and gives its answer. */
export async function persist() {
  return (await navigator.storage.persisted()) || navigator.storage.persist();
}

export async function erase() {
  for (const key of Object.keys(localStorage)) if (key.startsWith("asktab.")) localStorage.removeItem(key);
  indexedDB.deleteDatabase(DATABASE);
  // A private window may have no file system, and so nothing in one.
  const root = await navigator.storage?.getDirectory().catch(() => undefined);
  for (const name of [FOLDER, MODELS]) await root?.removeEntry(name, { recursive: true }).catch(ifMissing);
  erasures.postMessage(undefined);
}

/** @param {() => void} listener told when another tab erases the saved work */
export function onErased(listener) {
  erasures.onmessage = listener;
}
