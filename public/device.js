// A language model inside the tab. It takes a chat request, and replies as llama.cpp's server does.

import * as store from "./model-store.js";

export { list } from "./model-store.js";

/** @typedef {import("@wllama/wllama/esm/index.js").Wllama} Wllama */

/** @type {{ name: string, contextTokens: number, runtime: Promise<Wllama> } | undefined} One is all that a tab has memory for. */
let loaded;

/** @param {string} file */
const own = (file) => new URL(`wllama/${file}`, import.meta.url).href;

/** The service worker keeps what is fetched, so a model that has arrived runs offline from its first question. */
const keepRuntime = () => Promise.allSettled(["index.min.js", "wllama.wasm"].map(async (file) => (await fetch(own(file))).blob()));

/** @type {typeof store.add} */
export const add = async (...given) => void (await Promise.all([store.add(...given), keepRuntime()]));
/** @type {typeof store.download} */
export const download = async (...given) => void (await Promise.all([store.download(...given), keepRuntime()]));

export async function hasGpu() {
  const { gpu } = /** @type {{ gpu?: { requestAdapter(): Promise<unknown> } }} */ (navigator);
  return Boolean(await gpu?.requestAdapter().catch(() => undefined));
}

/** @param {string} name @param {number} contextTokens */
async function load(name, contextTokens) {
  if (!(await store.list()).includes(name)) throw new Error("It is no longer on this device. Add it again under Model.");
  /** @type {typeof import("@wllama/wllama/esm/index.js")} */
  const { Wllama } = await import(own("index.min.js"));
  const runtime = new Wllama({ default: own("wllama.wasm") }, { suppressNativeLog: true });
  // It would fetch a build for older browsers from another site.
  runtime.setCompat(null);
  // Progress is reported after each batch, and a large one would outlast the time-out on a processor.
  const placed = (await hasGpu()) ? {} : { n_gpu_layers: 0, n_batch: 64 };
  try {
    await runtime.loadModel([await store.read(name)], { n_ctx: contextTokens, n_parallel: 1, warmup: false, ...placed });
    if (!runtime.getModelMetadata().hparams.nLayer) throw new Error("The file is damaged, or is of a kind that llama.cpp cannot run.");
  } catch (error) {
    await runtime.exit().catch(() => {});
    throw error;
  }
  return runtime;
}

async function unload() {
  const runtime = loaded?.runtime;
  loaded = undefined;
  await runtime?.then((it) => it.exit()).catch(() => {});
}

/** @param {string} name */
export async function remove(name) {
  if (loaded?.name === name) await unload();
  await store.remove(name);
}

/** @param {unknown} error */
function cause(error) {
  const said = error instanceof Error ? error.message : String(error);
  if (/memory|alloc|\bOOM\b/i.test(said)) return "There is too little memory for it. Close other tabs, or choose a smaller model.";
  if (/gpu|device.* lost/i.test(said)) return "The browser lost the graphics card. Ask again, and the model is loaded afresh.";
  return said;
}

/**
 * @param {string} body of a request for a streamed chat completion
 * @param {number} contextTokens
 * @param {AbortSignal} abortSignal
 */
export function complete(body, contextTokens, abortSignal) {
  const request = JSON.parse(body);
  /** @type {UnderlyingDefaultSource<string>} */
  const events = {
    async start(stream) {
      const send = (/** @type {unknown} */ event) => abortSignal.aborted || stream.enqueue(`data: ${JSON.stringify(event)}\n\n`);
      try {
        if (loaded?.name !== request.model || loaded?.contextTokens !== contextTokens) {
          const [name, freed] = [request.model, unload()];
          loaded = { name, contextTokens, runtime: freed.then(() => load(name, contextTokens)) };
        }
        await (await loaded.runtime).createChatCompletion({ ...request, abortSignal, onData: send });
      } catch (error) {
        if (abortSignal.aborted) return;
        send({ error: { type: "device_error", message: cause(error) } });
        await unload();
      }
      if (!abortSignal.aborted) stream.close();
    },
  };
  return new Response(new ReadableStream(events).pipeThrough(new TextEncoderStream()));
}
