// The trained parser's worker, and the weights that it needs.

import { download, startWorker } from "./code.js";

/** Filled in by `cargo xtask`. The folder outlasts the site's builds, so an update fetches it no second time. */
const ENCODER = { folder: "", files: [""], bytes: 0 };
const CACHE = "asktab weights";

/** @type {Promise<Worker> | undefined} */
let starting;
let isReady = false;
/** Replies come in the order of their requests. @type {((reply: string) => void)[]} */
const waiting = [];

/**
 * @param {Worker} worker
 * @param {string | ArrayBuffer[]} message
 * @returns {Promise<string>} JSON, with `Ok` or `Err`
 */
function call(worker, message) {
  worker.postMessage(message, typeof message === "string" ? [] : message);
  return new Promise((resolve) => waiting.push(resolve));
}

/** @param {(share: number) => void} onProgress */
async function start(onProgress) {
  // Where the browser keeps nothing, the parser works all the same, but only online.
  const cache = await globalThis.caches?.open(CACHE).catch(() => undefined);
  const urls = ENCODER.files.map((file) => new URL(`../${ENCODER.folder}/${file}`, import.meta.url).href);
  let arrived = 0;
  const read = async (/** @type {string} */ url) => {
    const copy = await cache?.match(url);
    if (copy) return copy.arrayBuffer();
    const response = await download(url);
    const meter = new WritableStream({ write: (/** @type {Uint8Array} */ bytes) => onProgress((arrived += bytes.length) / ENCODER.bytes) });
    const [content] = await Promise.all([response.clone().arrayBuffer(), response.body?.pipeTo(meter)]);
    await cache?.put(url, new Response(content)).catch(() => {});
    return content;
  };
  const files = await Promise.all(urls.map(read));
  const worker = await startWorker("parser");
  worker.onmessage = ({ data }) => waiting.shift()?.(data);
  worker.onerror = (event) => {
    event.preventDefault();
    worker.terminate();
    [starting, isReady] = [undefined, false];
    for (const resolve of waiting.splice(0)) resolve(JSON.stringify({ Err: event.message }));
  };
  const { Err: failure } = JSON.parse(await call(worker, files));
  // Damaged weights are fetched afresh, and those of an older version are dropped.
  const isOwn = (/** @type {string} */ url) => url.startsWith(new URL("../encoder-", import.meta.url).href);
  for (const { url } of (await cache?.keys()) ?? []) if (isOwn(url) && (failure || !urls.includes(url))) await cache?.delete(url);
  if (failure) {
    worker.terminate();
    throw new Error(failure);
  }
  isReady = true;
  return worker;
}

/** Starts the parser, unless it has started. After a failure, it tries again. @param {(share: number) => void} onProgress */
export function load(onProgress) {
  return (starting ??= start(onProgress).catch((error) => {
    starting = undefined;
    throw error;
  }));
}

export const hasLoaded = () => isReady;

/** @param {string} input @param {(share: number) => void} onProgress */
export const parse = async (input, onProgress) => call(await load(onProgress), input);
