// Loopback servers: the built site under a sub-path, and a stand-in for a model's provider.

import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { text } from "node:stream/consumers";

export const SITE = process.env.ASKTAB_SITE ?? "target/site";
const SUB_PATH = "/some/folder/";
const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

async function listen(t, handle) {
  const server = createServer(handle).listen(0, "127.0.0.1");
  await once(server, "listening");
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/** Among a site's files, this has the parser's weights served. Other tests are quicker without them. */
export const WITH_PARSER = { hasParser: true };

/** Gives the page's address. `files` stand in for the site's own, by name. */
export async function serveSite(t, files = {}, folder = SITE) {
  const origin = await listen(t, async (request, response) => {
    const name = request.url.slice(SUB_PATH.length) || "index.html";
    const isOurs = request.url.startsWith(SUB_PATH) && !name.includes("..") && (files.hasParser || !name.startsWith("encoder-"));
    const body = isOurs && (files[name] ?? (await readFile(join(folder, name)).catch(() => null)));
    response.writeHead(body ? 200 : 404, { "content-type": TYPES[extname(name)] ?? "text/plain" });
    response.end(body || "");
  });
  return origin + SUB_PATH;
}

/** Allows any origin, so that only the page's own policy can stop a request. */
export async function standIn(t, reply = (_request, response) => response.end()) {
  const requests = [];
  const origin = await listen(t, async (incoming, response) => {
    response.setHeader("access-control-allow-origin", "*");
    response.setHeader("access-control-allow-headers", "content-type, authorization, x-goog-api-key");
    if (incoming.method === "OPTIONS") return response.end();
    const request = { url: incoming.url, headers: incoming.headers, body: await text(incoming) };
    requests.push(request);
    reply(request, response);
  });
  return { origin, requests };
}

export function proposal(sql) {
  return JSON.stringify({ action: "query", sql, chart: "auto", message: "" });
}

/** Streams `reply` as Gemini does: server-sent events with CRLF, a thought first, and no [DONE]. */
export function geminiStream(response, reply) {
  const send = (parts, rest) => {
    const candidates = [{ content: { role: "model", parts }, ...rest }];
    response.write(`data: ${JSON.stringify({ candidates })}\r\n\r\n`);
  };
  response.writeHead(200, { "content-type": "text/event-stream" });
  send([{ text: "Thinking about it.", thought: true }]);
  send([{ text: reply.slice(0, 20) }]);
  send([{ text: reply.slice(20) }], { finishReason: "STOP" });
  response.end();
}
