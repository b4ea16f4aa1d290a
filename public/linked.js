// Files on disk that a table is linked to, where the browser has the File System Access API.

export const DATABASE = "asktab-linked";

export const canLink = () => "showOpenFilePicker" in globalThis;

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
function settled(request) {
  return new Promise((done, failed) => {
    request.onsuccess = () => done(request.result);
    request.onerror = () => failed(request.error);
  });
}

/**
 * @template T
 * @param {(store: IDBObjectStore) => IDBRequest<T>} use
 */
async function withHandles(use) {
  const opening = indexedDB.open(DATABASE);
  opening.onupgradeneeded = () => opening.result.createObjectStore("handles");
  const database = await settled(opening);
  return settled(use(database.transaction("handles", "readwrite").objectStore("handles"))).finally(() => database.close());
}

/** Opening the database would make it, and nothing is stored unasked. @param {string} table its id */
export async function isLinked(table) {
  const exists = canLink() && (await indexedDB.databases()).some(({ name }) => name === DATABASE);
  return exists && (await withHandles((store) => store.count(table))) > 0;
}

/**
 * The table's file as it is now. It is picked first, unless it is linked and still there.
 * @param {string} table its id
 * @returns {Promise<File | undefined>} nothing where the person declines
 */
export async function linkedFile(table) {
  const known = (await isLinked(table)) && (await withHandles((store) => store.get(table)));
  if (known && (await known.requestPermission()) !== "granted") return undefined;
  const file = known && (await known.getFile().catch(() => undefined));
  if (file) return file;
  const [picked] = await Reflect.get(globalThis, "showOpenFilePicker")().catch(() => []);
  if (picked) await withHandles((store) => store.put(picked, table));
  return picked?.getFile();
}
