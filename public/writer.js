// Writes files of the origin-private file system. Safari before 26 has no `createWritable`, and every
// browser has access handles, but only in a worker.

/** Runs in the worker, as text. */
function inWorker() {
  const SLICE_BYTES = 8 << 20;

  /**
   * @param {string} folder
   * @param {string} name
   * @param {Blob} content
   */
  async function write(folder, name, content) {
    const own = await (await navigator.storage.getDirectory()).getDirectoryHandle(folder, { create: true });
    const file = await (await own.getFileHandle(name, { create: true })).createSyncAccessHandle();
    try {
      file.truncate(0);
      for (let at = 0; at < content.size; at += SLICE_BYTES) {
        const bytes = await content.slice(at, at + SLICE_BYTES).arrayBuffer();
        if (file.write(bytes, { at }) !== bytes.byteLength) throw new DOMException("the disk is full", "QuotaExceededError");
      }
      file.flush();
    } finally {
      file.close();
    }
  }

  onmessage = ({ data: { folder, name, content } }) =>
    write(folder, name, content).then(
      () => postMessage(undefined),
      (error) => postMessage({ name: error.name, message: error.message }),
    );
}

/** A worker starts from a blob, since one loaded by URL would escape the page's policy. */
const script = URL.createObjectURL(new Blob([`(${inWorker})();`], { type: "text/javascript" }));

/** Writes one file at a time. */
export class Writer {
  /** @type {Worker | undefined} */
  #worker;

  /**
   * @param {string} folder
   * @param {string} name
   * @param {Blob} content
   * @returns {Promise<void>}
   */
  write(folder, name, content) {
    const worker = (this.#worker ??= new Worker(script, { name: "writer" }));
    return new Promise((written, failed) => {
      worker.onmessage = ({ data: error }) => (error ? failed(error) : written());
      worker.onerror = (event) => (event.preventDefault(), failed(event));
      worker.postMessage({ folder, name, content });
    });
  }

  stop() {
    this.#worker?.terminate();
    this.#worker = undefined;
  }
}
