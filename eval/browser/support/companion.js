// Starts `asktab serve`, and real servers for it to read, all on loopback.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { createInterface } from "node:readline";
import { setTimeout as pause } from "node:timers/promises";

export const PASSWORD = "s3cret-word";
/** Neither server runs as root. */
const NOBODY = 65_534;
/** Debian keeps the servers off the PATH. */
const DEBIAN = "/usr/lib/postgresql";
const PATH = [process.env.PATH, "/usr/sbin", ...(existsSync(DEBIAN) ? readdirSync(DEBIAN).map((it) => `${DEBIAN}/${it}/bin`) : [])].join(":");

/** `~` stands for the server's folder, and `#` for its port. */
const KINDS = {
  mysql: {
    prepare: "mariadb-install-db --no-defaults --datadir=~/data --auth-root-authentication-method=normal --skip-test-db",
    run: "mariadbd --no-defaults --datadir=~/data --socket=~/socket --tmpdir=~ --bind-address=127.0.0.1 --port=# --character-set-server=utf8mb4",
    client: "mariadb --no-defaults -S ~/socket -u root -N",
    grant: `CREATE USER reader IDENTIFIED BY '${PASSWORD}'; GRANT SELECT ON shop.* TO reader;`,
  },
  postgresql: {
    prepare: "initdb -D ~/data -U postgres --no-sync --auth-local=trust --auth-host=scram-sha-256 -E UTF8 --locale=C",
    run: "postgres -D ~/data -F -k ~ -h 127.0.0.1 -p #",
    client: "psql -X -h ~ -p # -U postgres -qAt -v ON_ERROR_STOP=1",
    grant: `CREATE USER reader PASSWORD '${PASSWORD}'; GRANT pg_read_all_data TO reader;`,
  },
};

/** @typedef {{ after: (end: () => unknown) => void }} Owner what ends the processes, such as a test */

/** @param {() => unknown} holds */
export async function until(holds) {
  for (let tries = 0; !(await Promise.resolve().then(holds).catch(() => false)); tries++) {
    if (tries > 1_200) throw new Error(`Waited in vain for ${holds}`);
    await pause(100);
  }
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  await once(server.close(), "close");
  return port;
}

/** @param {import("node:child_process").ChildProcess} child @param {NodeJS.Signals} signal */
const end = async (child, signal) => child.kill(signal) && (await once(child, "exit"));

/** Gives the address of an empty database, and a way to run statements in it as its administrator.
 * @param {Owner} owner @param {keyof KINDS} kind */
export async function startDatabase(owner, kind) {
  const [{ prepare, run, client, grant }, home, port] = [KINDS[kind], mkdtempSync(`${tmpdir()}/asktab-`), await freePort()];
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  if (user.uid) chownSync(home, NOBODY, NOBODY);
  const options = { ...user, cwd: home, env: { ...process.env, PATH } };
  /** @param {string} line @returns {[string, string[]]} */
  const words = (line) => {
    const [program, ...rest] = line.split(" ").map((it) => it.replace("#", String(port)).replace("~", home));
    return [program, rest];
  };
  const execute = (/** @type {string} */ input, database = "shop") => execFileSync(...words(`${client} ${database}`.trim()), { ...options, input, stdio: "pipe", encoding: "utf8" }).trim();
  execFileSync(...words(prepare), { ...options, stdio: "pipe" });
  const server = spawn(...words(run), { ...options, stdio: "ignore" });
  owner.after(() => end(server, "SIGQUIT").then(() => rmSync(home, { recursive: true })));
  await until(() => execute("SELECT 1;", ""));
  execute(`CREATE DATABASE shop; ${grant}`, "");
  return { url: `${kind}://reader:${PASSWORD}@127.0.0.1:${port}/shop`, execute };
}

/** @param {Owner} owner @param {string} program @param {string[]} words @param {string} [cwd] */
export async function startCompanion(owner, program, words, cwd, variables = {}) {
  const child = spawn(program, ["serve", "--json", "--port", "0", ...words], { cwd, env: { ...process.env, ...variables } });
  let printed = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (printed += text));
  const stop = () => end(child, "SIGKILL");
  owner.after(stop);
  const [line] = await once(createInterface(child.stdout), "line");
  const { url, text } = JSON.parse(line);
  if (!url) throw new Error(text);
  return { url, pid: child.pid, stop, printed: () => printed };
}
