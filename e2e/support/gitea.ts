import { execFile, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { chownSync, writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { findOrInstall } from "./find-or-install";
import { freePort } from "./free-port";
import { tempDir } from "./git-fixture";

const run = promisify(execFile);
const VERSION = "1.25.5";
const PASSWORD = randomBytes(12).toString("hex");
const NOBODY = 65534;

export interface Gitea {
  url: string;
  /** Followed by `/owner/name.git`. */
  sshUrl: string;
  /** Makes an account, and returns its token. */
  addUser(name: string): Promise<string>;
  /** Calls `/api/v1` as that user, and throws unless it succeeds. `route` is such as "GET /user". */
  // biome-ignore lint/suspicious/noExplicitAny: tests read whatever the API returns
  api(user: string, route: string, body?: unknown): Promise<any>;
  stop(): Promise<void>;
}

/** A real Gitea on loopback, with an administrator named `admin`. */
export async function startGitea(): Promise<Gitea> {
  const [binary, port, sshPort] = await Promise.all([findOrInstall("gitea", VERSION), freePort(), freePort()]);
  const url = `http://127.0.0.1:${port}`;
  const dir = tempDir();
  // Gitea refuses to run as root.
  const isRoot = process.getuid?.() === 0;
  const user = isRoot ? "nobody" : userInfo().username;
  const config = join(dir, "app.ini");
  writeFileSync(
    config,
    `RUN_USER = ${user}
    WORK_PATH = ${dir}
    [server]
    HTTP_ADDR = 127.0.0.1
    HTTP_PORT = ${port}
    ROOT_URL = ${url}/
    LFS_START_SERVER = true
    START_SSH_SERVER = true
    BUILTIN_SSH_SERVER_USER = git
    SSH_LISTEN_HOST = 127.0.0.1
    SSH_PORT = ${sshPort}
    SSH_SERVER_HOST_KEYS = ${dir}/host-key
    [database]
    DB_TYPE = sqlite3
    SQLITE_JOURNAL_MODE = WAL
    [security]
    INSTALL_LOCK = true
    PASSWORD_HASH_ALGO = pbkdf2$1000$50
    [queue]
    TYPE = channel
    [api]
    MAX_RESPONSE_ITEMS = 5
    [webhook]
    ALLOWED_HOST_LIST = loopback
    [cron]
    ENABLED = false
    [cron.update_checker]
    ENABLED = false`.replace(/^ +/gm, ""),
  );
  await run("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", join(dir, "host-key")]);
  if (isRoot) for (const path of [dir, config, join(dir, "host-key")]) chownSync(path, NOBODY, NOBODY);
  const options = {
    cwd: dir,
    env: { NODE_ENV: "test" as const, PATH: process.env.PATH, HOME: dir, USER: user },
    ...(isRoot && { uid: NOBODY, gid: NOBODY }),
  };

  const server = spawn(binary, ["web", "--config", config], options);
  const kill = (): void => void server.kill("SIGKILL");
  process.once("exit", kill);
  const exited = once(server, "exit");
  let log = "";
  await new Promise<void>((resolve, reject) => {
    for (const stream of [server.stdout, server.stderr]) {
      stream.on("data", (chunk) => {
        log = (log + chunk).slice(-10_000);
        if (log.includes("Starting new Web server")) resolve();
      });
    }
    exited.then(() => reject(new Error(`Gitea stopped:\n${log}`)), reject);
  });
  const account = ["--username", "admin", "--password", PASSWORD, "--email", "admin@example.com", "--admin"];
  await run(binary, ["admin", "user", "create", "--config", config, ...account], options);

  const api: Gitea["api"] = async (as, route, body) => {
    const [method, path] = route.split(" ");
    const headers = { authorization: `Basic ${btoa(`${as}:${PASSWORD}`)}`, "content-type": "application/json" };
    const response = await fetch(`${url}/api/v1${path}`, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`${route} gave ${response.status}: ${text}`);
    return text ? JSON.parse(text) : null;
  };

  return {
    url,
    sshUrl: `ssh://git@127.0.0.1:${sshPort}`,
    api,
    async addUser(username) {
      const email = `${username}@example.com`;
      await api("admin", "POST /admin/users", { username, email, password: PASSWORD, must_change_password: false });
      const scopes = ["write:repository", "write:issue", "read:user"];
      return (await api(username, `POST /users/${username}/tokens`, { name: "millwright", scopes })).sha1;
    },
    async stop() {
      kill();
      await exited;
    },
  };
}
