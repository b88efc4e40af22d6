import { posix } from "node:path";
import PQueue from "p-queue";
import { claimMatcher } from "@/server/core/claims/claims";
import { namedClaims, submoduleProblem } from "@/server/core/claims/uncommittable";
import { ECOSYSTEMS } from "@/server/core/ecosystems";
import { MillwrightError, messageOf } from "@/server/core/errors";
import { quote } from "@/server/core/text/quote";
import { packObjects } from "@/workers/git/bundle-commits";
import { readablePath } from "@/workers/git/read-trees";
import { runGit } from "@/workers/git/run-git";
import { MB } from "@/workers/sandbox/process/follow-command";
import { guestScript } from "@/workers/sandbox/process/guest-script";
import type { Sandbox } from "@/workers/sandbox/sandbox";
import { hashOf } from "@/workers/sandbox/store/hash-of";
import { useLayer } from "@/workers/sandbox/store/use-layer";
import { type Startup, withSandbox } from "@/workers/sandbox/with-sandbox";
import { externalVariables, sendExternalFiles } from "./external-files";
import { modesOf, type TreeListing } from "./list-tree";
import type { Workspace } from "./workspace";

const MOST_SNAPSHOT_MB = 100;
const QUICK_PACK = ["--window=0", "--threads=1"];
const LITTER = [".DS_Store", ...ECOSYSTEMS.flatMap(({ output }) => output.litter)];
const BUILD_FOLDERS = ECOSYSTEMS.flatMap(({ output }) => output.buildFolders);

/** Calls functions of guest/checkout.sh. */
export function gitStep(sandbox: Sandbox, calls: string, input?: Buffer | string, maxBytes?: number): Promise<Buffer> {
  return sandbox.capture({ command: `${guestScript("checkout.sh")}\n${calls}` }, input, maxBytes);
}

export function pathsIn(output: Buffer): string[] {
  return String(output).split("\0").filter(Boolean);
}

export function nulSeparated(paths: readonly string[]): string {
  return paths.map((path) => `${path}\0`).join("");
}

/** As `gitStep`, for the calls that stage files. Files that `claims` name are staged too, whatever ignores them. */
export function stageStep(
  sandbox: Sandbox,
  calls: string,
  { listing, claims = [], maxBytes }: { listing: TreeListing; claims?: readonly string[]; maxBytes?: number },
): Promise<Buffer> {
  const modeAt = modesOf(listing.files);
  const paths = namedClaims(claims).filter((path) => !modeAt(path) && !submoduleProblem(path, modeAt));
  return gitStep(sandbox, `mapfile -td '' NAMED; ${calls}`, nulSeparated(paths), maxBytes);
}

/**
 * The objects of `listing`, and of the commit `base`, that `shared` lacks. No commit is among them, so a sandbox
 * learns no message.
 */
export async function packOf(listing: TreeListing, shared?: TreeListing, base?: string): Promise<Buffer> {
  const { repository, tree } = listing;
  const trees = [tree, ...(base ? [await repository.treeOf(base)] : [])].filter((each) => each !== shared?.tree);
  if (trees.length === 0) return Buffer.alloc(0);
  return packObjects(repository.gitDir, trees, shared ? [shared.tree] : [], QUICK_PACK);
}

/**
 * The call of `gitStep` that turns `shared`, the commit that the work started from, or else an empty folder, into
 * `listing`. Its input is `pack`, which `packOf` makes, and `sendExternalFiles` comes before it.
 */
export function checkOutCall(listing: TreeListing, shared?: TreeListing, pack?: Buffer): string {
  const files = [...listing.files.keys()];
  const outputs = BUILD_FOLDERS.flatMap(({ name, beside }) => {
    const manifests = beside ? files.filter((path) => path.endsWith(`/${beside}`)).slice(0, 500) : [];
    return [`${name}/`, ...manifests.map((path) => `${posix.dirname(path)}/${name}/`)];
  });
  // A folder that had files before the work began is source, whatever its name.
  const paths = [...(shared ?? listing).files.keys()];
  const unused = outputs.filter((folder) => !paths.some((path) => path.startsWith(folder)));
  const litter = [...LITTER, ...unused.map((folder) => `/${readablePath(folder)}`)];
  const rewrite = shared && shared.attributes !== listing.attributes ? `; rewrite ${listing.tree}` : "";
  const external = externalVariables(listing, shared);
  const noPack = pack?.length === 0 ? "NO_PACK=1; " : "";
  return `${noPack}${external}LITTER=${quote(litter.join("\n"))}; check_out ${listing.tree} ${shared?.tree ?? ""}${rewrite}`;
}

/** A cached layer with `listing` checked out at /workspace, or under /reference if `referenceName` is given. */
export async function checkoutLayer(
  listing: TreeListing,
  options: { startup: Startup; user: string; signal: AbortSignal | undefined; referenceName?: string },
): Promise<string> {
  const { startup, user, signal, referenceName } = options;
  const calls = referenceName
    ? `check_out_reference ${listing.tree} ${quote(referenceName)}`
    : `${externalVariables(listing)}check_out ${listing.tree}; share`;
  const name = `checkout-${hashOf([calls, listing.external?.key, startup.driver.name, process.getuid?.(), guestScript("checkout.sh")])}`;
  const build = (saveAs: string): Promise<void> =>
    withSandbox({ ...startup, saveAs }, async (sandbox) => {
      await sendExternalFiles(sandbox, listing);
      await gitStep(sandbox, calls, await packOf(listing));
    });
  return (await useLayer({ name, user, signal, build })).folder;
}

/** Git cannot stage a file that is not in the encoding which .gitattributes gives it, or that it may not read. */
const UNSTAGEABLE = /fatal: (.*(BOM is|failed to encode|and back is not the same|Unable to process path).*)/;

/**
 * The calls that stage the sandbox's files. They share one index, so they take turns.
 * `stale` are the tracked files whose change by `prepare` is committed if the claims cover them.
 */
export function createSnapshots(
  sandbox: Sandbox,
  { listing, claims, stale }: { listing: TreeListing; claims: () => readonly string[]; stale: readonly string[] },
): Pick<Workspace, "snapshot" | "changes"> {
  const { repository } = listing;
  let last = listing.tree;
  const queue = new PQueue({ concurrency: 1 });
  const kept = (): string[] => (stale.length > 0 ? stale.filter(claimMatcher(claims())) : []);
  const stage = (call: string): Promise<Buffer> =>
    stageStep(sandbox, `KEPT=(${kept().map(quote).join(" ")}); ${call}`, {
      listing,
      claims: claims(),
      maxBytes: MOST_SNAPSHOT_MB * MB,
    }).catch((error) => {
      const refusal = UNSTAGEABLE.exec(messageOf(error))?.[1];
      if (refusal) throw new MillwrightError("invalid", `Git refuses to store the workspace's files: ${refusal}`);
      if (!(error instanceof RangeError)) throw error;
      const fix = "Delete the large files, or add them to .gitignore.";
      throw new MillwrightError("invalid", `The changed files come to more than ${MOST_SNAPSHOT_MB} MB. ${fix}`);
    });
  async function listChanges(): ReturnType<Workspace["changes"]> {
    const records = String(await stage("changes")).matchAll(/(\w)\0([^\0]+)\0/g);
    return Array.from(records, ([, letter, path = ""]) => ({
      path,
      status: letter === "A" ? "added" : letter === "D" ? "deleted" : "modified",
    }));
  }
  async function take(isUnfinished: boolean): Promise<string> {
    const output = await stage(`snapshot ${last} ${isUnfinished ? "unfinished" : ""}`);
    const next = output.toString("latin1", 0, last.length);
    if (next === last) return last;
    if (!/^[0-9a-f]{40}$/.test(next)) throw new MillwrightError("unavailable", "The sandbox named no tree.");
    // The pack comes from the sandbox. --strict checks every object, and refuses a tree that holds `.git` or `..`.
    const input = output.subarray(last.length + 1);
    await runGit({ gitDir: repository.gitDir, args: ["unpack-objects", "-q", "--strict"], input }).catch((error) => {
      throw new MillwrightError("invalid", `Git refuses to store the workspace's files: ${messageOf(error)}`);
    });
    last = next;
    return next;
  }
  return {
    snapshot: ({ isUnfinished = false } = {}) => queue.add(() => take(isUnfinished)),
    changes: () => queue.add(listChanges),
  };
}
