// Stands in for the engine's worker where `asktab serve` serves the page: each message is a request to it.

const TOKEN = "asktab.companion";
/** The lengths of a body's parts: the message as JSON, and then any files. */
const SIZES = "Asktab-Sizes";

export const isServed = document.querySelector('meta[name="asktab-companion"]') !== null;

/** Takes the token out of the address, so that no link holds it. Other tabs find it in storage. */
function takeToken() {
  const address = new URL(location.href);
  const given = address.searchParams.get("token");
  address.searchParams.delete("token");
  history.replaceState(null, "", address);
  try {
    if (given) localStorage.setItem(TOKEN, given);
    return () => localStorage.getItem(TOKEN);
  } catch {
    return () => given;
  }
}

const token = isServed ? takeToken() : () => null;

/** It has as much of a `Worker` as the page uses. */
export class Companion {
  /** @type {((event: MessageEvent) => void) | null} */
  onmessage = null;
  #session = `sessions/${crypto.randomUUID()}`;
  #ended = new AbortController();

  constructor() {
    addEventListener("pagehide", () => this.#close(), { signal: this.#ended.signal });
  }

  /** @param {[string, ...Blob[]]} message */
  async postMessage([envelope, ...files]) {
    const say = (/** @type {string | Blob} */ data) => this.onmessage?.(new MessageEvent("message", { data }));
    const fail = (/** @type {string} */ message) => say(JSON.stringify({ Done: { id: JSON.parse(envelope).id, outcome: { Err: { kind: "crashed", message } } } }));
    const parts = [new Blob([envelope]), ...files];
    try {
      const reply = await this.#send("POST", { body: new Blob(parts), signal: this.#ended.signal }, { [SIZES]: parts.map((it) => it.size).join() });
      if (!reply.ok) return fail(await reply.text());
      const [body, sizes] = [await reply.blob(), (reply.headers.get(SIZES) ?? "").split(",").map(Number)];
      if (sizes.length > 1) say(body.slice(sizes[0]));
      say(await body.slice(0, sizes[0]).text());
    } catch {
      fail("The companion does not answer. Start asktab serve again, and open the address that it prints.");
    }
  }

  terminate() {
    this.#ended.abort();
    this.#close();
  }

  /** This also stops its query, on a server too. */
  #close() {
    this.#send("DELETE", { keepalive: true }).catch(() => {});
  }

  /**
   * @param {string} method
   * @param {RequestInit} options
   * @param {Record<string, string>} [headers]
   */
  #send(method, options, headers) {
    // Under the page's own policy of no referrer, a browser would give its origin as "null".
    return fetch(this.#session, { ...options, method, referrerPolicy: "origin", headers: { ...headers, authorization: `Bearer ${token()}` } });
  }
}
