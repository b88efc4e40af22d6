import { addAbortListener } from "node:events";
import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { basename } from "node:path";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { LRUCache } from "lru-cache";
import { MillwrightError } from "@/server/core/errors";
import { quote } from "@/server/core/text/quote";
import { packAlone } from "@/workers/git/bundle-commits";
import { readablePath } from "@/workers/git/read-trees";
import type { Submodule } from "@/workers/git/repository";
import { guestScript } from "@/workers/sandbox/process/guest-script";
import type { Sandbox } from "@/workers/sandbox/sandbox";
import { hashOf } from "@/workers/sandbox/store/hash-of";
import { findTarget } from "./history";
import { isAttributesFile, listTree, listTreeFrom, type TreeListing } from "./list-tree";
import type { WorkspaceOptions } from "./workspace";

const mentionsLfs = new LRUCache<string, boolean, TreeListing>({
  max: 200,
  async fetchMethod(_attributes, _stale, { context: { repository, commit, files } }) {
    const texts = await repository.readTexts(commit, [...files.keys()].filter(isAttributesFile).map(readablePath));
    return [...texts.values()].some((each) => /^[^#\n].*\bfilter=lfs\b/m.test(each));
  },
  ignoreFetchAbort: true,
});

/** Other workspaces may be waiting for the same download, so an abort only stops the waiting. */
function unlessAborted<T>(task: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  return new Promise((resolve, reject) => {
    const listener = signal && addAbortListener(signal, () => reject(signal.reason));
    task.then(resolve, reject).finally(() => listener?.[Symbol.dispose]());
  });
}

async function withExternalFiles(listing: TreeListing, options: WorkspaceOptions): Promise<TreeListing> {
  const { repository, commit, attributes, hasSubmodules } = listing;
  if (!hasSubmodules && !(attributes && (await mentionsLfs.fetch(attributes, { context: listing })))) return listing;
  const { targetTips = [], sharedCommit = commit, allowedHosts = [] } = options;
  const target = (commit !== sharedCommit && (await findTarget(options, targetTips))) || sharedCommit;
  const external = await unlessAborted(repository.fetchExternalFiles({ commit, target, allowedHosts }), options.signal);
  const key = hashOf([external.submodules.map(({ path, commit }) => [path, commit]), external.missing]);
  return { ...listing, external: { ...external, key } };
}

/** The listings of a workspace's commit and of its shared one, with their submodules and LFS files on the worker. */
export async function listWorkspaceTrees(
  options: WorkspaceOptions,
): Promise<{ listing: TreeListing; shared: TreeListing | undefined }> {
  const { repository, commit, sharedCommit } = options;
  const near = sharedCommit ? await listTree(repository, sharedCommit) : undefined;
  const own = await (near ? listTreeFrom(near, commit) : listTree(repository, commit));
  const shared = near && (await withExternalFiles(near, options));
  return { shared, listing: shared && own === near ? shared : await withExternalFiles(own, options) };
}

const submodulesOf = (listing?: TreeListing): Submodule[] => listing?.external?.submodules ?? [];

function newSubmodules(listing: TreeListing, shared?: TreeListing): Submodule[] {
  const before = new Map(submodulesOf(shared).map(({ path, commit }) => [path, commit]));
  return submodulesOf(listing).filter(({ path, commit }) => before.get(path) !== commit);
}

/** The variables from which `check_out` learns of submodules and LFS files. */
export function externalVariables(listing: TreeListing, shared?: TreeListing): string {
  const list = (name: string, words: string[]): string => (words.length > 0 ? `${name}=(${words.join(" ")}); ` : "");
  const pathOf = ({ path }: Submodule): string => quote(readablePath(path));
  const paths = submodulesOf(listing).map(pathOf);
  const filled = newSubmodules(listing, shared).map((each) => `${each.commit} ${pathOf(each)}`);
  const emptied = submodulesOf(shared)
    .map(pathOf)
    .filter((path) => !paths.includes(path));
  const hasLfs = [listing, shared].some((each) => each?.external?.lfsObjects.size);
  return [
    list(
      "SUBMODULES",
      submodulesOf(listing).map((each) => `${each.commit} ${pathOf(each)}`),
    ),
    list("FILLED", filled),
    list("EMPTIED", emptied.reverse()),
    hasLfs ? `LFS_FILTER=${quote(guestScript("lfs-filter.pl"))}; ` : "",
  ].join("");
}

/** What `receive_external` reads: for each item a line with its name and size, and then its bytes. */
async function* itemsOf(submodules: Submodule[], lfsFiles: string[]): AsyncIterable<Buffer | string> {
  for (const [commit, gitDir] of new Map(submodules.map(({ commit, gitDir }) => [commit, gitDir]))) {
    const pack = await packAlone(gitDir, commit);
    yield `pack ${pack.length}\n`;
    yield pack;
  }
  for (const file of lfsFiles) {
    yield `${basename(file)} ${(await stat(file)).size}\n`;
    yield* createReadStream(file);
  }
}

/** Gives a sandbox the submodules and LFS objects that `shared` lacks. It comes before the call of `checkOutCall`. */
export async function sendExternalFiles(sandbox: Sandbox, listing: TreeListing, shared?: TreeListing): Promise<void> {
  const submodules = newSubmodules(listing, shared);
  const lfsFiles = [...(listing.external?.lfsObjects ?? [])].flatMap(([oid, file]) =>
    shared?.external?.lfsObjects.has(oid) ? [] : file,
  );
  if (submodules.length + lfsFiles.length === 0) return;
  const channel = sandbox.spawn({ command: `${guestScript("checkout.sh")}\nreceive_external` }, "joined");
  const [output] = await Promise.all([text(channel), pipeline(itemsOf(submodules, lfsFiles), channel)]);
  if (!channel.result?.startsWith("0 "))
    throw new MillwrightError(
      "unavailable",
      `The sandbox did not take the submodules and LFS files: ${output.slice(-2000)}`,
    );
}
