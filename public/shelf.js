// The saved work's folder in the browser's origin-private file system.

const FOLDER = "asktab";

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
 * @returns {Promise<() => void>} frees it
 */
function hold(name, mode) {
  return new Promise((held, failed) => {
    navigator.locks.request(name, { mode }, () => new Promise((free) => held(() => free(undefined)))).catch(failed);
  });
}

export async function lock() {
  if (!isSecureContext) throw new Error("browsers store files only for pages served over HTTPS");
  return hold("asktab.saving", "exclusive");
}

/** Also counts this tab as open from now on. */
export async function isOpenElsewhere() {
  await hold("asktab.open", "shared");
  const { held = [] } = await navigator.locks.query();
  return held.filter(({ name }) => name === "asktab.open").length > 1;
}

/** @param {string} name */
export async function read(name) {
  const handle = await (await folder())?.getFileHandle(name).catch(ifMissing);
  return handle?.getFile();
}

/**
 * The browser writes aside and swaps at the end, so the file is the old one or the new one.
 * @param {string} name
 * @param {Blob} content
 */
export async function write(name, content) {
  const own = await (await navigator.storage.getDirectory()).getDirectoryHandle(FOLDER, { create: true });
  const stream = await (await own.getFileHandle(name, { create: true })).createWritable();
  try {
    // Room is claimed first: Chromium may report a disk that fills in mid-write as an unreadable file.
    await stream.truncate(content.size);
    await stream.write(content);
  } catch (error) {
    await stream.abort();
    throw error;
  }
  await stream.close();
}

/** @param {string[]} names */
export async function removeAllBut(names) {
  const [own, kept] = [await folder(), new Set(names)];
  if (!own) return;
  const others = [];
  for await (const name of own.keys()) if (!kept.has(name)) others.push(name);
  for (const name of others) await own.removeEntry(name);
}

export async function erase() {
  for (const key of Object.keys(localStorage)) if (key.startsWith("asktab.")) localStorage.removeItem(key);
  // A private window may have no file system, and so nothing in one.
  const root = await navigator.storage?.getDirectory().catch(() => undefined);
  await root?.removeEntry(FOLDER, { recursive: true }).catch(ifMissing);
}
