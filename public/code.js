// Downloads the site's own code, and starts the workers from it.

import { Companion, isServed } from "./companion.js";
import { addCountries } from "./map.js";

/** The engine's size once unpacked, which no header of a compressed reply tells. Filled in by `cargo xtask`. */
const ENGINE_BYTES = 0;

/** @param {string} file */
const own = (file) => new URL(file, import.meta.url);

/** @param {string | URL} url */
export async function download(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} came with status ${response.status}`);
  return response;
}

/**
 * A module, with the type that compiling it as it arrives demands, and that some hosts do not send.
 * @param {string | URL} url
 */
export async function fetchModule(url) {
  const [response, type] = [await download(url), "application/wasm"];
  // A browser keeps the compiled code only of the response that it fetched itself.
  return response.headers.get("content-type") === type ? response : new Response(response.body, { headers: { "content-type": type } });
}

/** The map comes with the charts, so that the host does not learn who draws one. */
export async function loadCharts() {
  const library = new Promise((loaded, failed) => {
    const script = Object.assign(document.createElement("script"), { src: own("echarts/echarts.min.js"), onload: loaded });
    script.onerror = () => failed(script.remove());
    document.head.append(script);
  });
  const [countries] = await Promise.all([download(own("echarts/countries.json")), library]);
  addCountries(await countries.json());
}

/**
 * Runs in the worker, as text. The worker fetches nothing: its modules come from the page.
 * @param {{ initSync: (source: { module: WebAssembly.Module }) => void }} program
 */
function inWorker(program) {
  const fetchModule = (/** @type {URL} */ url) =>
    new Promise((resolve) => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = ({ data }) => resolve(new Response(data, { headers: { "content-type": "application/wasm" } }));
      postMessage({ part: String(url).split("/").pop(), port: port2 }, [port2]);
    });
  Object.assign(globalThis, { asktab: { fetchModule } });
  onmessage = (event) => program.initSync({ module: event.data });
}

/** A worker starts from a blob, since one loaded by URL would escape the page's policy. @param {Response} glue */
const workerScript = async (glue) => URL.createObjectURL(new Blob([await glue.text(), `\n(${inWorker})(program);`], { type: "text/javascript" }));

/** @type {{ script: string, module: WebAssembly.Module } | undefined} Kept, so that starting again needs no network. */
let engine;
/** @type {Map<string, Blob | undefined>} */
const parts = new Map();

/** @param {(share: number) => void} onProgress */
async function downloadEngine(onProgress) {
  onProgress(0);
  const [glue, response] = await Promise.all([download(own("engine/main.js")), fetchModule(own("engine/main_bg.wasm"))]);
  let arrived = 0;
  const meter = new WritableStream({ write: (/** @type {Uint8Array} */ bytes) => onProgress((arrived += bytes.length) / ENGINE_BYTES) });
  const [, module] = await Promise.all([response.clone().body?.pipeTo(meter), WebAssembly.compileStreaming(response)]);
  // The offline copy waits until now, or it would download the engine a second time beside this.
  // Where the browser allows no service worker, the page works all the same, but only online.
  navigator.serviceWorker?.register("offline.js").catch(() => {});
  return { script: await workerScript(glue), module };
}

/** @param {MessageEvent} event */
async function lendPart(event) {
  const { part, port } = event.data;
  if (!(port instanceof MessagePort)) return;
  event.stopImmediatePropagation();
  // The worker has the data, so it is let to name only the engine's own files. With no bytes its loading fails, and it says so.
  const isOwn = /^(split_(extras|learner)|chunk_\d)\.wasm$/.test(part);
  if (isOwn && !parts.get(part)) parts.set(part, await download(own(`engine/${part}`)).then((response) => response.blob(), () => undefined));
  port.postMessage(parts.get(part));
}

/** @param {(share: number) => void} onProgress told of the first download */
export async function getEngine(onProgress) {
  if (isServed) return () => new Companion();
  const { script, module } = (engine ??= await downloadEngine(onProgress));
  return function startEngine() {
    const worker = new Worker(script);
    worker.addEventListener("message", lendPart);
    worker.postMessage(module);
    return worker;
  };
}

/** @type {Map<string, [string, WebAssembly.Module]>} */
const programs = new Map();

/** Starts a worker whose code comes with its first start. @param {"reader" | "parser"} name */
export async function startWorker(name) {
  const [script, module] =
    programs.get(name) ??
    (await Promise.all([download(own(`${name}/main.js`)).then(workerScript), WebAssembly.compileStreaming(fetchModule(own(`${name}/main_bg.wasm`)))]));
  programs.set(name, [script, module]);
  const worker = new Worker(script);
  worker.postMessage(module);
  return worker;
}
