import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { MillwrightError } from "@/server/core/errors";
import { homeDir } from "@/server/platform/paths";
import { createLiveFolder } from "@/workers/sandbox/store/folders";
import { chooseDefault, FETCH_FLAGS, gist, isRunBranch, type Remote, shellCommand } from "./remote";
import type { Credentials } from "./repository";
import { GitError, type GitOptions, type GitResult, gitText, runGit, usersSettings } from "./run-git";

const LIST_TIMEOUT_MS = 30_000;
const TRANSFER_TIMEOUT_MS = 60 * 60_000;

const TOKEN_HELPER = `!f() { printf 'username=x-access-token\\npassword=%s\\n' "$MILLWRIGHT_GIT_TOKEN"; }; f`;

const PUSH_FLAGS = ["--porcelain", "--no-verify", "--no-signed", "--no-follow-tags", "--recurse-submodules=no"];

/** Git's one way to say "only if the branch is still at `tip`". Callers only ever move forward from there. */
function onlyFrom(branch: string, tip = ""): string {
  return `--force-with-lease=refs/heads/${branch}:${tip}`;
}

export function explain(origin: string, detail: string): MillwrightError {
  if (/Host key verification failed/.test(detail)) {
    const fix = "Connect to it once with ssh, and check the key that it shows.";
    return new MillwrightError("unauthorized", `The ssh host key of ${origin} is unknown or has changed. ${fix}`);
  }
  if (/access denied or repository not exported/.test(detail)) {
    const fix = "Check the address. A git:// URL seldom takes pushes: use the repository's https or ssh one.";
    return new MillwrightError("forbidden", `${origin} does not exist, or denied access. ${fix}`);
  }
  if (/Authentication failed|could not read (Username|Password)|Permission.* denied|error: 40[13]/.test(detail)) {
    const fix = "Check the address, and give a token or deploy key that may read and write this repository.";
    return new MillwrightError("unauthorized", `${origin} refused the credentials, or needs some. ${fix}`);
  }
  if (/not found|not appear to be a git repo|not valid: is this a git/i.test(detail)) {
    const fix = "Check the address; a private repository also needs a token or deploy key.";
    return new MillwrightError("not-found", `There is no git repository at ${origin}. ${fix}`);
  }
  return new MillwrightError(
    "unavailable",
    `Could not reach ${origin}: ${gist(detail)}. Check the address and the network.`,
  );
}

/** The folder may hold an ssh key, so it is made where the sweep removes it after a crash. */
async function inTempFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = createLiveFolder();
  return work(folder).finally(() => rm(folder, { recursive: true, force: true }));
}

async function sshCommand(folder: string, key: string): Promise<string> {
  const file = join(folder, "key");
  // OpenSSH refuses a key that was pasted with CRLF or without its last line break.
  await writeFile(file, `${key.replaceAll("\r", "").trim()}\n`, { mode: 0o600 });
  const knownHosts = `UserKnownHostsFile="${join(homeDir(), "known_hosts")}" ~/.ssh/known_hosts`;
  const options = ["IdentitiesOnly=yes", "BatchMode=yes", "StrictHostKeyChecking=accept-new", knownHosts];
  return shellCommand("ssh", "-i", file, ...options.flatMap((option) => ["-o", option]));
}

/** Runs git against a server. The user's own settings apply, for their proxy, certificates and credentials. */
export function gitAt(
  origin: string,
  { token, sshKey }: Credentials = {},
): (options: GitOptions) => Promise<GitResult> {
  const isHttp = /^https?:/.test(origin);
  return async (options) => {
    const env: GitOptions["env"] = { ...usersSettings(), GIT_ALLOW_PROTOCOL: "https:http:ssh:git" };
    const config: GitOptions["config"] = { "http.lowSpeedLimit": "1", "http.lowSpeedTime": "300", ...options.config };
    if (token && isHttp) {
      env.MILLWRIGHT_GIT_TOKEN = (typeof token === "string" ? token : await token()).trim();
      // The user's helpers would store the token. Ours answers for this host alone, so a redirect gets nothing.
      config["credential.helper"] = "";
      config[`credential.${new URL(origin).origin}.helper`] = TOKEN_HELPER;
    }
    const start = (extra = {}): Promise<GitResult> =>
      runGit({ timeoutMs: TRANSFER_TIMEOUT_MS, ...options, env: { ...env, ...extra }, config });
    try {
      if (!sshKey || isHttp) return await start();
      return await inTempFolder(async (folder) => start({ GIT_SSH_COMMAND: await sshCommand(folder, sshKey) }));
    } catch (error) {
      throw error instanceof GitError ? explain(origin, error.detail) : error;
    }
  };
}

/** A repository on a server. */
export function urlRemote(origin: string, credentials?: Credentials): Remote {
  const run = gitAt(origin, credentials);

  /** Only a clone is told the name of a default branch that has no commit yet. */
  function readUnbornBranch(): Promise<string> {
    return inTempFolder(async (gitDir) => {
      const args = ["clone", "--quiet", "--bare", "--template=", "--single-branch", "--", origin, gitDir];
      await run({ args, config: { "init.defaultBranch": "main" } });
      const branch = await gitText({ gitDir, args: ["symbolic-ref", "--short", "HEAD"] });
      return isRunBranch(branch) ? "main" : branch;
    });
  }

  return {
    origin,

    async readBranches() {
      const args = ["ls-remote", "--symref", "--", origin, "HEAD", "refs/heads/*"];
      const text = (await run({ args, timeoutMs: LIST_TIMEOUT_MS })).stdout.toString();
      const lines = [...text.matchAll(/^(\w+)\trefs\/heads\/(.+)$/gm)];
      const tips = new Map(lines.map(([, commit = "", name = ""]) => [name, commit]));
      const declared = /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(text)?.[1];
      return {
        tips,
        declared,
        defaultBranch: chooseDefault({ names: [...tips.keys()], declared }) ?? (await readUnbornBranch()),
      };
    },

    async listTags() {
      return String((await run({ args: ["ls-remote", "--tags", "--", origin], timeoutMs: LIST_TIMEOUT_MS })).stdout);
    },

    async download(gitDir, ...ids) {
      await run({ gitDir, args: ["fetch", ...FETCH_FLAGS, "--", origin], input: `${ids.join("\n")}\n` });
    },

    async remove({ gitDir, branch, tip }) {
      const args = ["push", ...PUSH_FLAGS, onlyFrom(branch, tip), "--", origin, `:refs/heads/${branch}`];
      await run({ gitDir, args, allow: [1] });
    },

    async push({ gitDir, commit, branch, branches }) {
      const refspec = `${commit}:refs/heads/${branch}`;
      const condition = onlyFrom(branch, branches.tips.get(branch));
      const { code, stdout, stderr } = await run({
        gitDir,
        args: ["push", ...PUSH_FLAGS, condition, "--", origin, refspec],
        allow: [1],
      });
      if (code === 0) return null;
      const refusal = /^!\t.*\t(.*)$/m.exec(stdout.toString())?.[1];
      if (!refusal) throw explain(origin, stderr);
      const said = stderr.match(/(?<=^remote: )\s*\S.*/gm)?.map((line) => line.trim()) ?? [];
      return {
        reason: `${origin} refused the push to ${branch}: ${[refusal, ...said].join(" ").slice(0, 600)}`,
        command: shellCommand("git", "-C", gitDir, "push", condition, origin, refspec),
      };
    },
  };
}
