import { posix } from "node:path";
import { MillwrightError, messageOf } from "@/server/core/errors";
import { readablePath } from "@/workers/git/read-trees";
import { runGit } from "@/workers/git/run-git";
import { MB } from "./follow-command";
import { guestScript, quote } from "./guest-script";
import type { Listing } from "./list-tree";
import type { Sandbox } from "./sandbox";
import { hashOf } from "./store/hash-of";
import { useLayer } from "./store/use-layer";
import { type Startup, withSandbox } from "./with-sandbox";
import type { Workspace } from "./workspace";

const MOST_SNAPSHOT_MB = 100;
const LITTER = [
  ...["node_modules/", ".pnpm-store/", ".nyc_output/", ".eslintcache", "npm-debug.log*", "yarn-error.log", ".DS_Store"],
  ...["__pycache__/", "*.pyc", "*.egg-info/", ".venv/", ".tox/", ".nox/", ".coverage", ".hypothesis/"],
  ...[".pytest_cache/", ".mypy_cache/", ".ruff_cache/", ".gradle/"],
];

/** Calls functions of guest/checkout.sh. */
export function gitStep(sandbox: Sandbox, calls: string, input?: Buffer | string, maxBytes?: number): Promise<Buffer> {
  return sandbox.capture({ command: `${guestScript("checkout.sh")}\n${calls}` }, input, maxBytes);
}

/** The objects of `listing` that `underlay` lacks. No commit is among them, so a sandbox learns no history. */
export async function packOf(listing: Listing, underlay?: Listing): Promise<Buffer> {
  if (listing.tree === underlay?.tree) return Buffer.alloc(0);
  const { stdout } = await runGit({
    gitDir: listing.repository.gitDir,
    args: ["pack-objects", "-q", "--revs", "--stdout", "--window=0", "--threads=1"],
    input: `${listing.tree}\n${underlay ? `^${underlay.tree}\n` : ""}`,
  });
  return stdout;
}

/** The call of `gitStep` that turns `underlay`, or nothing, into `listing`. Its input is `packOf` the same. */
export function checkOutCall(listing: Listing, underlay?: Listing): string {
  // Anywhere else, or if the commit has files in it, a folder with one of these names is source.
  const paths = [...listing.files.keys()];
  const builds = paths.filter((path) => path.endsWith("/Cargo.toml") || path.endsWith("/pom.xml")).slice(0, 500);
  const outputs = ["target/", "coverage/", "htmlcov/", ...builds.map((path) => `${posix.dirname(path)}/target/`)];
  const unused = outputs.filter((folder) => !paths.some((path) => path.startsWith(folder)));
  const litter = [...LITTER, ...unused.map((folder) => `/${readablePath(folder)}`)];
  const rewrite = underlay && underlay.attributes !== listing.attributes ? `; rewrite ${listing.tree}` : "";
  return `LITTER=${quote(litter.join("\n"))}; check_out ${listing.tree} ${underlay?.tree ?? ""}${rewrite}`;
}

/** A cached checkout, in the workspace's place or, given a name, among the references. */
export async function checkoutLayer(
  listing: Listing,
  options: { startup: Startup; user: string; signal: AbortSignal | undefined; referenceName?: string },
): Promise<string> {
  const { startup, user, signal, referenceName } = options;
  const calls = referenceName
    ? `check_out_reference ${listing.tree} ${quote(referenceName)}`
    : `check_out ${listing.tree}; share`;
  const name = `checkout-${hashOf([calls, startup.driver.name, process.getuid?.(), guestScript("checkout.sh")])}`;
  const build = (saveAs: string): Promise<void> =>
    withSandbox({ ...startup, saveAs }, async (sandbox) => void (await gitStep(sandbox, calls, await packOf(listing))));
  return (await useLayer({ name, user, signal, build })).folder;
}

async function listChanges(sandbox: Sandbox): ReturnType<Workspace["changes"]> {
  const records = String(await gitStep(sandbox, "changes")).matchAll(/(\w)\0([^\0]+)\0/g);
  return Array.from(records, ([, letter, path = ""]) => ({
    path,
    status: letter === "A" ? "added" : letter === "D" ? "deleted" : "modified",
  }));
}

/** The calls that stage the sandbox's files. They share one index, so they take turns. */
export function createSnapshots(
  sandbox: Sandbox,
  { repository, tree }: Listing,
): Pick<Workspace, "snapshot" | "changes"> {
  let last = tree;
  let queue: Promise<unknown> = Promise.resolve();
  async function take(): Promise<string> {
    const output = await gitStep(sandbox, `snapshot ${last}`, "", MOST_SNAPSHOT_MB * MB).catch((error) => {
      if (!(error instanceof RangeError)) throw error;
      const fix = "Delete the large files, or add them to .gitignore.";
      throw new MillwrightError("invalid", `The changed files come to more than ${MOST_SNAPSHOT_MB} MB. ${fix}`);
    });
    const next = output.toString("latin1", 0, last.length);
    if (next === last) return last;
    if (!/^[0-9a-f]{40,64}$/.test(next)) throw new MillwrightError("unavailable", "The sandbox named no tree.");
    // The pack is the sandbox's word. --strict checks every object, and refuses a tree that holds `.git` or `..`.
    const input = output.subarray(last.length + 1);
    await runGit({ gitDir: repository.gitDir, args: ["unpack-objects", "-q", "--strict"], input }).catch((error) => {
      throw new MillwrightError("invalid", `Git refuses to store the workspace's files: ${messageOf(error)}`);
    });
    last = next;
    return next;
  }
  function inTurn<T>(task: () => Promise<T>): Promise<T> {
    const result = queue.then(task);
    queue = result.catch(() => {});
    return result;
  }
  return { snapshot: () => inTurn(take), changes: () => inTurn(() => listChanges(sandbox)) };
}
