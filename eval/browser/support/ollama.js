// A real Ollama on a free port, with the small model that `cargo xtask test --ollama` fetches.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

export const run = promisify(execFile);
export const home = mkdtempSync(join(tmpdir(), "asktab-ollama-"));
const probe = createServer().listen(0, "127.0.0.1");
await once(probe, "listening");
export const endpoint = `http://127.0.0.1:${probe.address().port}`;
await once(probe.close(), "close");

const env = { ...process.env, HOME: home, OLLAMA_HOST: endpoint, OLLAMA_MODELS: home, OLLAMA_NO_CLOUD: "1" };
const server = spawn("ollama", ["serve"], { env, stdio: "ignore" });
after(() => {
  server.kill();
  rmSync(home, { recursive: true, force: true });
});
while (server.exitCode === null && !(await fetch(endpoint).catch(() => null))) await sleep(200);
const chatTemplate = "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}<|im_start|>assistant\n";
writeFileSync(join(home, "Modelfile"), `FROM ${process.env.ASKTAB_TEST_MODEL}\nTEMPLATE """${chatTemplate}"""\n`);
await run("ollama", ["create", "tiny", "--quantize", "q8_0", "-f", join(home, "Modelfile")], { env });

/** The file that Ollama converted the model to. */
export const gguf = /^FROM (.+)$/m.exec((await run("ollama", ["show", "tiny", "--modelfile"], { env })).stdout)[1];
