import { spawn } from "node:child_process";
import { MillwrightError } from "@/server/core/errors";
import { gitProblem } from "@/server/platform/system-packages";

export const IDENTITY = { name: "Millwright", email: "millwright@localhost" };

export interface GitOptions {
  args: string[];
  gitDir?: string;
  cwd?: string;
  input?: string | Buffer;
  /** Laid over the clean environment. Undefined takes a variable out. */
  env?: Record<string, string | undefined>;
  /** Passed in the environment, so it never shows in a list of processes. */
  config?: Record<string, string>;
  /** Exit codes besides 0 that are answers and not failures. */
  allow?: number[];
  /** Stops git once it has printed more than this. */
  maxBytes?: number;
  timeoutMs?: number;
  user?: { uid: number; gid: number };
}

export interface GitResult {
  stdout: Buffer;
  stderr: string;
  code: number;
}

export class GitError extends Error {
  override readonly name = "GitError";

  constructor(
    command: string | undefined,
    readonly detail: string,
  ) {
    super(`git ${command} failed: ${detail}`);
  }
}

const MAX_STDERR = 8000;
const UNKNOWN_OPTION = 129;

/** These outrank every configuration file, a repository's own too. */
const CONFIG = {
  "core.hooksPath": "/dev/null",
  "core.fsmonitor": "false",
  "core.attributesFile": "/dev/null",
  "core.askPass": "",
  "core.quotePath": "false",
  "commit.gpgSign": "false",
  "submodule.recurse": "false",
  // Nothing refers to a run's commits, so collecting garbage would delete them.
  "gc.auto": "0",
  "maintenance.auto": "false",
  // Git distrusts other users' repositories for the programs that they can name, and none of those is run.
  "safe.directory": "*",
};

const ENV = {
  LC_ALL: "C",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_ATTR_NOSYSTEM: "1",
  GIT_ALLOW_PROTOCOL: "none",
  GIT_TERMINAL_PROMPT: "0",
  GIT_LITERAL_PATHSPECS: "1",
  GIT_NO_REPLACE_OBJECTS: "1",
  GIT_OPTIONAL_LOCKS: "0",
  GIT_AUTHOR_NAME: IDENTITY.name,
  GIT_AUTHOR_EMAIL: IDENTITY.email,
  GIT_COMMITTER_NAME: IDENTITY.name,
  GIT_COMMITTER_EMAIL: IDENTITY.email,
};

const USERS_VARIABLES = /^GIT_(SSH|SSL_|PROXY_SSL_|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)$)/;

/** The environment that brings back the user's own git settings, but never a repository that their shell points at. */
export function usersSettings(): Record<string, string | undefined> {
  const own = Object.entries(process.env).filter(([name]) => !name.startsWith("GIT_") || USERS_VARIABLES.test(name));
  return {
    GIT_CONFIG_GLOBAL: undefined,
    GIT_CONFIG_NOSYSTEM: undefined,
    ...Object.fromEntries(own),
    LC_ALL: "C",
    SSH_ASKPASS: undefined,
    SSH_ASKPASS_REQUIRE: "never",
    GCM_INTERACTIVE: "never",
  };
}

function environment({ gitDir, env, config }: GitOptions): NodeJS.ProcessEnv {
  const settings = Object.entries({ ...CONFIG, ...config });
  const pairs = settings.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${index}`, key],
    [`GIT_CONFIG_VALUE_${index}`, value],
  ]);
  return {
    PATH: process.env.PATH,
    ...ENV,
    GIT_DIR: gitDir,
    ...env,
    GIT_CONFIG_COUNT: String(settings.length),
    ...Object.fromEntries(pairs),
  };
}

/** Runs git with no hooks, prompts, network or settings but Millwright's, unless the options bring some back. */
export function runGit(options: GitOptions): Promise<GitResult> {
  const { args, cwd = "/", input, allow = [], maxBytes = Number.POSITIVE_INFINITY, timeoutMs, user } = options;
  return new Promise((resolve, reject) => {
    // A session of its own has no terminal for ssh to prompt on, and can be ended with its children.
    const child = spawn("git", args, { cwd, env: environment(options), detached: true, ...user });
    const chunks: Buffer[] = [];
    let size = 0;
    let stderr = "";
    const timer =
      timeoutMs &&
      setTimeout(() => {
        if (child.pid && child.exitCode === null && child.signalCode === null) process.kill(-child.pid);
        reject(new GitError(args[0], `timed out after ${timeoutMs / 1000} s`));
      }, timeoutMs);

    child.stdout.on("data", (chunk: Buffer) => {
      if (size > maxBytes) return;
      chunks.push(chunk);
      size += chunk.length;
      if (size > maxBytes) child.kill();
    });
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      stderr = (stderr + text).slice(-MAX_STDERR);
    });
    // Git may exit before it has read its input; its exit code says why.
    child.stdin.on("error", () => {}).end(input);
    child.on("error", (error) => {
      clearTimeout(timer);
      reject(new MillwrightError("unavailable", gitProblem() ?? `Git could not start in ${cwd} (${error.message}).`));
    });
    child.on("close", (exitCode, signal) => {
      clearTimeout(timer);
      const code = exitCode ?? -1;
      const cut = size > maxBytes;
      const tooOld = code === UNKNOWN_OPTION && gitProblem();
      if (tooOld) reject(new MillwrightError("unavailable", tooOld));
      else if (code === 0 || cut || allow.includes(code)) resolve({ stdout: Buffer.concat(chunks), stderr, code });
      else reject(new GitError(args[0], stderr.trim() || `exit ${signal ?? code}`));
    });
  });
}

export async function gitText(options: GitOptions): Promise<string> {
  return (await runGit(options)).stdout.toString().trimEnd();
}
