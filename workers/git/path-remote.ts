import { realpath, stat } from "node:fs/promises";
import { resolve } from "node:path";
import { MillwrightError } from "@/server/core/errors";
import { pushToPath, removeFromPath } from "./push-to-path";
import { chooseDefault, DETACHED, FETCH_FLAGS, gist, isRunBranch, type Remote } from "./remote";
import { GitError, gitText, runGit } from "./run-git";

/** Git clears its settings before it starts this program, so the one that is needed is repeated. */
export const UPLOAD_PACK = "git -c 'safe.directory=*' upload-pack";
const RENAME = /^(?:refs\/heads\/)?(\S+)@\{(\d+)\} Branch: renamed refs\/heads\/(\S+) to/gim;

async function checkFolder(path: string): Promise<void> {
  const found = await stat(path).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "EACCES") return null;
    throw new MillwrightError("forbidden", `Millwright may not read ${path}. Give its user access to that folder.`);
  });
  if (!found)
    throw new MillwrightError("not-found", `There is no folder at ${path}. Check the path, or give a git URL.`);
  if (!found.isDirectory()) throw new MillwrightError("invalid", `${path} is a file. Name the repository's folder.`);
}

/** Git would go on to a repository further up, which is not the one that was named. */
async function inspect(path: string): Promise<{ bare: boolean }> {
  await checkFolder(path);
  const questions = ["--is-bare-repository", "--is-inside-work-tree", "--absolute-git-dir", "--show-cdup"];
  const { stdout, stderr, code } = await runGit({ args: ["-C", path, "rev-parse", ...questions], allow: [128] });
  if (/not a git repository/.test(stderr)) {
    const fix = 'Name one, or run "git init" there and commit the files.';
    throw new MillwrightError("invalid", `${path} is not a git repository. ${fix}`);
  }
  if (code !== 0) throw unreadable(path, stderr);
  const [bare, inCheckout, gitDir = "", up = ""] = stdout.toString().split("\n");
  const real = await realpath(path);
  const root = inCheckout === "true" ? resolve(real, up) : gitDir;
  if (root !== real) {
    const fix = `Name ${root} itself, or run "git init" in the folder.`;
    throw new MillwrightError("invalid", `${path} is not a git repository, but a folder inside one. ${fix}`);
  }
  return { bare: bare === "true" };
}

function unreadable(path: string, detail: string): MillwrightError {
  const fix = /lazy fetching|promisor/.test(detail)
    ? "It is a partial clone: name its URL, or a full clone."
    : 'Check its permissions, and that "git fsck" passes there.';
  return new MillwrightError("unavailable", `Git could not read ${path}: ${gist(detail)}. ${fix}`);
}

/** A repository on this machine: bare, or someone's checkout. */
export function pathRemote(path: string): Remote {
  const read = (...args: string[]): Promise<string> => gitText({ cwd: path, args, allow: [1] });

  return {
    origin: path,

    async readBranches() {
      const { bare } = await inspect(path);
      const format = "--format=%(refname) %(objectname) %(symref)";
      const [refs, head] = await Promise.all([
        read("for-each-ref", format, "refs/heads", "refs/remotes/origin/HEAD"),
        read("symbolic-ref", "--quiet", "HEAD"),
      ]);
      const lines = [...refs.matchAll(/^refs\/heads\/(\S+) (\w+)/gm)];
      const tips = new Map(lines.map(([, name = "", commit = ""]) => [name, commit]));
      const current = head.replace(/^refs\/heads\//, "");
      const declared = bare ? current : / refs\/remotes\/origin\/(\S+)$/m.exec(refs)?.[1];
      const chosen = chooseDefault({ names: [...tips.keys()], declared, current });
      if (chosen || current)
        return { tips, declared, defaultBranch: chosen ?? (isRunBranch(current) ? "main" : current) };
      return { tips: tips.set(DETACHED, await read("rev-parse", "HEAD")), defaultBranch: DETACHED };
    },

    listTags: () => read("show-ref", "--tags", "--dereference"),

    async download(gitDir, ...ids) {
      const args = ["fetch", ...FETCH_FLAGS, `--upload-pack=${UPLOAD_PACK}`, "--", path];
      await runGit({ gitDir, args, input: `${ids.join("\n")}\n`, env: { GIT_ALLOW_PROTOCOL: "file" } }).catch(
        (error: unknown) => {
          throw error instanceof GitError ? unreadable(path, error.detail) : error;
        },
      );
    },

    async findRenamed(branch, since) {
      // A branch takes its reflog along, so the entry is found however often it was renamed afterwards.
      const log = await read("log", "-g", "--no-show-signature", "--date=unix", "--format=%gD %gs", "--branches");
      return [...log.matchAll(RENAME)].find(
        ([, , seconds, from]) => from === branch && Number(seconds) >= Math.floor(since / 1000),
      )?.[1];
    },

    push: (options) => pushToPath({ ...options, path }),
    remove: ({ branch, tip }) => removeFromPath(path, branch, tip),
  };
}
