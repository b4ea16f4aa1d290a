// The service worker: keeps one whole build of the site, so that it opens with no network.
//
// A build's code lies in a folder named by its hash, so a page never runs files of two builds. A new
// worker takes over, and drops the old build, only when no tab uses that one any more.

/** Filled in by `cargo xtask`. @type {{ folder: string, files: string[] }} */
const BUILD = { folder: "", files: [] };
/** Most people open no document, predict nothing and run no model, so that code is fetched, and kept, at its first use. */
const AT_NEED = /\/(reader|wllama)\/|split_learner/;
/** How long a slow network may keep a person from the copy. */
const PATIENCE_MS = 3000;

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (globalThis));
const scope = worker.registration.scope;
const family = `asktab ${scope} `;
const cacheName = family + BUILD.folder;

async function install() {
  const page = await fetch(scope, { cache: "no-cache" });
  if (!page.ok || !(await page.clone().text()).includes(BUILD.folder)) throw new Error("The site is being updated.");
  const cache = await caches.open(cacheName);
  await cache.addAll(BUILD.files.filter((file) => !AT_NEED.test(file)));
  // The host may have removed this file, and its absence is an answer too.
  await cache.put("config.json", await fetch("config.json", { cache: "no-cache" }));
  // A browser refuses a page that came by a redirect, so only its content is kept.
  await cache.put(scope, new Response(await page.blob(), { headers: page.headers }));
}

async function activate() {
  for (const name of await caches.keys()) if (name.startsWith(family) && name !== cacheName) await caches.delete(name);
  await worker.clients.claim();
}

/**
 * The newest where the network gives it, and otherwise the copy.
 * @param {Request} request
 * @param {string} key
 */
async function fresh(request, key) {
  const cache = await caches.open(cacheName);
  const fetched = fetch(request);
  const late = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
  const response = await Promise.race([fetched, late]).catch(() => undefined);
  if (!(response instanceof Response) || response.status >= 500) return (await cache.match(key)) ?? fetched;
  // The host's policy changes with no new build, and must hold offline too.
  if (key !== scope) await cache.put(key, response.clone());
  return response;
}

/**
 * @param {Request} request
 * @param {string} file
 */
async function kept(request, file) {
  const copy = await caches.match(file, { cacheName, ignoreVary: true });
  const response = copy ?? (await fetch(request));
  if (!copy && response.ok) await (await caches.open(cacheName)).put(file, response.clone());
  return response;
}

worker.addEventListener("install", (event) => event.waitUntil(install()));
worker.addEventListener("activate", (event) => event.waitUntil(activate()));
// No policy binds a service worker, so it touches only the site's own files.
worker.addEventListener("fetch", (event) => {
  const { request } = event;
  const file = request.method === "GET" && request.url.startsWith(scope) && request.url.slice(scope.length).split(/[?#]/)[0];
  if (file === "" || file === "index.html") event.respondWith(fresh(request, scope));
  else if (file === "config.json") event.respondWith(fresh(request, file));
  else if (file && BUILD.files.includes(file)) event.respondWith(kept(request, file));
});
