import { mkdtemp, rm } from "node:fs/promises";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { execa, type ResultPromise } from "execa";
import { packageRoot } from "@/server/platform/paths";
import { createTestDatabase } from "./test-database";

type Env = Record<string, string | undefined>;

interface CliOptions {
  env?: Env;
  /** With a home and no DATABASE_URL, the command uses that home's private Postgres. */
  home?: string;
  cwd?: string;
  /** Its standard input. */
  input?: string;
  /** A command that runs it, such as `bwrap` and its options. */
  launcher?: string[];
}

export interface CliResult {
  exitCode?: number;
  stdout: string;
  stderr: string;
}

export type CliProcess = ResultPromise<{ reject: false }>;

/** Toolchains, certificates and registries: what a build needs of this machine, and no credential. */
const PASSED_ON =
  /^(PATH|LANG|TMPDIR|MILLWRIGHT_(DIST_DIR|VENDOR_HOSTS|CONDA)|PYENV_ROOT|GOPROXY|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR)|\w+_CA_BUNDLE|GIT_SSL_CAINFO|PIP_(CERT|INDEX_URL)|UV_DEFAULT_INDEX|npm_config_registry|AWS_EC2_METADATA_DISABLED|METADATA_SERVER_DETECTION)$/i;

export function cleanEnvironment(): Env {
  const passed = Object.entries(process.env).filter(([name]) => PASSED_ON.test(name));
  return { ...Object.fromEntries(passed), RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), ".rustup") };
}

let built: Promise<unknown> | undefined;

function buildOnce(): Promise<unknown> {
  built ??= execa(process.execPath, ["scripts/build/main.mjs", "cli"], { cwd: packageRoot() });
  return built;
}

/** The built command as a process, for a test that watches or signals it. Wrapped, since awaiting it waits for its end. */
export async function spawnCli(args: string[], options: CliOptions & { home: string }): Promise<{ child: CliProcess }> {
  await buildOnce();
  const { home, env, input, cwd = tmpdir(), launcher = [] } = options;
  const [program = "", ...words] = [...launcher, process.execPath, join(packageRoot(), "dist", "millwright.js")];
  const child = execa(program, [...words, ...args], {
    cwd,
    env: { ...cleanEnvironment(), HOME: home, MILLWRIGHT_HOME: home, MILLWRIGHT_CHECK_ON_ADD: "0", ...env },
    extendEnv: false,
    ...(input === undefined ? { stdin: "ignore" } : { input }),
    forceKillAfterDelay: false,
    reject: false,
  });
  return { child: child as CliProcess };
}

export interface TestHome {
  home: string;
  /** Holds DATABASE_URL. */
  env: Env;
  run(args: string[], options?: CliOptions): Promise<CliResult>;
  remove(): Promise<void>;
}

/** A new home with a database on the tests' shared Postgres, for several commands that see the same runs. */
export async function createHome(given: Env = {}): Promise<TestHome> {
  const [database, home] = await Promise.all([createTestDatabase(), mkdtemp(join(tmpdir(), "millwright-home-"))]);
  const env = { DATABASE_URL: database.url, ...given };
  return {
    home,
    env,
    run: (args, options) => runCli(args, { home, ...options, env: { ...env, ...options?.env } }),
    async remove() {
      await database.drop();
      await rm(home, { recursive: true, force: true });
    },
  };
}

/** Runs the built command to its end. Without a `home`, it gets a home and a database for this one call. */
export async function runCli(args: string[], { home, ...options }: CliOptions = {}): Promise<CliResult> {
  if (home) {
    const { exitCode, stdout, stderr } = await (await spawnCli(args, { ...options, home })).child;
    return { exitCode, stdout, stderr };
  }
  const fresh = await createHome();
  return fresh.run(args, options).finally(fresh.remove);
}

/** Resolves to all that the process has printed on standard output, once that matches. */
export function untilPrinted(child: CliProcess, pattern: RegExp): Promise<string> {
  return new Promise((resolve, reject) => {
    let printed = "";
    child.stdout.on("data", (chunk) => {
      printed += chunk;
      if (pattern.test(printed)) resolve(printed);
    });
    child.then(({ stderr }) => reject(new Error(`The command ended before it printed ${pattern}:\n${stderr}`)));
  });
}

export interface TestInstance extends Omit<TestHome, "remove"> {
  url: string;
  setupUrl: string | null;
  child: CliProcess;
  /** Stops it, and removes its home and database. */
  stop(): Promise<void>;
}

/** `millwright start` on a new home and a free port. The web app must be built. */
export async function startInstance({ env, port = 0 }: { env?: Env; port?: number } = {}): Promise<TestInstance> {
  const { remove, ...home } = await createHome(env);
  const { child } = await spawnCli(["start", "--port", String(port)], home);
  async function stop(): Promise<void> {
    child.kill("SIGINT");
    await child;
    await remove();
  }
  try {
    const [url = "", setupUrl = null] = (await untilPrinted(child, /Ctrl\+C/)).match(/https?:\/\/\S+/g) ?? [];
    return { ...home, url, setupUrl, child, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
