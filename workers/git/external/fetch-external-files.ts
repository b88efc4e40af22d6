import { existsSync } from "node:fs";
import { LRUCache } from "lru-cache";
import PQueue from "p-queue";
import { SUBMODULE_MODE } from "@/server/core/claims/uncommittable";
import { MillwrightError, messageOf } from "@/server/core/errors";
import type { OriginOptions } from "../connect-remote";
import { readablePath, readListing } from "../read-trees";
import type { ExternalFiles, ExternalRequest } from "../repository";
import { isWeb, parseAddress } from "./address";
import { copyLfsObjects, downloadLfsObjects, holds, lfsEndpoint, lfsFile } from "./fetch-lfs-objects";
import { copySubmodule, downloadSubmodule, submoduleStore } from "./fetch-submodule";
import { readGitConfig } from "./read-git-config";
import { type LfsPointer, readLfsPointers } from "./read-lfs-pointers";
import { openServers, type Servers } from "./servers";
import { projectSource, type Source, submoduleSource } from "./sources";

const MAX_SUBMODULES = 300;
const MAX_DEPTH = 8;
/** Git holds a file in memory while it writes it. */
const MAX_LFS_FILE_MB = 1024;
const MAX_LFS_MB = 8192;
const MAX_WARNINGS = 10;
const MB = 2 ** 20;

type Request = OriginOptions & ExternalRequest & { gitDir: string };

/** What the walk through one commit shares. */
interface Walk {
  request: Request;
  servers: Servers;
  /** The project's folder, if it was added by its path. */
  checkout: string | undefined;
  found: ExternalFiles;
  lfsBytes: number;
}

/** The project or one of its submodules. */
interface Place extends Pick<ExternalRequest, "commit" | "target"> {
  gitDir: string;
  /** Empty, or the submodule's path and a slash. */
  prefix: string;
  depth: number;
  source: Source;
}

const downloads = new LRUCache<string, { error?: unknown }, () => Promise<void>>({
  max: 1_000,
  ttl: 30_000,
  fetchMethod: (_key, _stale, { context: download }) =>
    download().then(
      () => ({}),
      (error) => ({ error }),
    ),
  ignoreFetchAbort: true,
});

/** Workspaces that open together share a download. A failure stands for a while, or each would wait for its time-out. */
async function shareDownload({ request }: Walk, what: unknown[], download: () => Promise<void>): Promise<void> {
  const key = JSON.stringify([request.gitDir, request.allowedHosts, Object.keys(request.credentials ?? {}), what]);
  const { error } = await downloads.forceFetch(key, { context: download });
  if (error) throw error;
  downloads.delete(key);
}

function refuse(reason: string): never {
  throw new MillwrightError("invalid", reason);
}

/** Brings one submodule's commit to the worker, and returns its sources. */
async function fetchSubmodule(
  walk: Walk,
  parent: Place,
  { path, commit }: { path: string; commit: string },
): Promise<Source> {
  const { request, servers, checkout } = walk;
  const modules = await readGitConfig(parent.gitDir, parent.target, ".gitmodules");
  const name = [...modules]
    .find(([key, value]) => /^submodule\..+\.path$/.test(key) && value.replace(/\/+$/, "") === path)?.[0]
    .slice("submodule.".length, -".path".length);
  if (!name) refuse("No entry of .gitmodules on the target branch has its path. Add one, or remove it with git rm.");
  if (modules.get(`submodule.${name}.update`) === "none")
    refuse(".gitmodules gives it update = none, so no clone fetches it. Remove that line if the tests need it.");
  const url = modules.get(`submodule.${name}.url`) ?? "";
  const source = submoduleSource({ name, path, url }, { parent: parent.source, checkout });
  const gitDir = submoduleStore(request.gitDir, commit);
  if (!existsSync(gitDir) && !(await copySubmodule(gitDir, commit, source))) {
    const { address } = source;
    const inCheckout = checkout ? `run "git submodule update --init --recursive" in ${checkout}, or ` : "";
    if (!address)
      refuse(
        `Its url leads to no server, and no repository that may be read has ${commit}. To mend that, ${inCheckout}give it an https url in .gitmodules.`,
      );
    await shareDownload(walk, [commit, address], () => downloadSubmodule(gitDir, { commit, address, servers }));
  }
  const paths = [...(await readListing(gitDir, commit)).files.keys()];
  if (paths.some((each) => /(^|\/)(\.git|\.\.?|git~1)(\/|$)/i.test(each)))
    refuse("It holds a path that git does not check out, such as .git. Move it to a commit without that.");
  return source;
}

async function addSubmodules(walk: Walk, parent: Place): Promise<void> {
  const { found } = walk;
  const links = [...(await readListing(parent.gitDir, parent.commit)).files]
    .filter(([, entry]) => entry.startsWith(SUBMODULE_MODE))
    .map(([path, entry]) => ({ path, commit: entry.slice(SUBMODULE_MODE.length + 1) }));
  const seen = found.submodules.length + found.missing.filter(({ isSubmodule }) => isSubmodule).length;
  const room = parent.depth < MAX_DEPTH ? MAX_SUBMODULES - seen : 0;
  const tooMany = `A project may have ${MAX_SUBMODULES} submodules, nested ${MAX_DEPTH} deep. Remove some.`;
  const outcomes = await new PQueue({ concurrency: 4 }).addAll(
    links.map((link, index) => async () => ({
      ...link,
      outcome:
        index < room
          ? await fetchSubmodule(walk, parent, { ...link, path: readablePath(link.path) }).catch(messageOf)
          : tooMany,
    })),
  );
  const places: Place[] = [];
  for (const { commit, outcome, ...link } of outcomes) {
    const path = parent.prefix + link.path;
    if (typeof outcome === "string") {
      found.missing.push({ path, isSubmodule: true });
      found.warnings.push(`The submodule ${readablePath(path)} is an empty folder. ${outcome}`);
    } else {
      const gitDir = submoduleStore(walk.request.gitDir, commit);
      found.submodules.push({ path, commit, gitDir });
      places.push({ gitDir, commit, target: commit, prefix: `${path}/`, depth: parent.depth + 1, source: outcome });
    }
  }
  for (const place of places) await addPlace(walk, place);
}

/** Brings the objects to the worker. It keeps those that it can, and throws the reason for the rest. */
async function fetchLfsObjects(walk: Walk, { source, ...place }: Place, pointers: LfsPointer[]): Promise<void> {
  const {
    request: { gitDir },
    servers,
    checkout,
  } = walk;
  const lacking = (): LfsPointer[] =>
    [...new Map(pointers.map((each) => [each.oid, each])).values()].filter(
      (each) => !holds(lfsFile(gitDir, each.oid), each),
    );
  await copyLfsObjects(gitDir, lacking(), source.stores);
  const objects = lacking();
  if (objects.length === 0) return;
  const config = await readGitConfig(place.gitDir, place.target, ".lfsconfig");
  const named = config.get("lfs.url") ?? config.get("remote.origin.lfsurl");
  const address = named ? parseAddress(named) : source.address;
  if (!address && named) refuse("The url in .lfsconfig leads to no server. Give an https url there.");
  if (!address)
    refuse(`No store on this machine has the content. Run "git lfs fetch" in ${source.folders[0] ?? checkout}.`);
  const endpoint = lfsEndpoint(address, { isExact: Boolean(named) && isWeb(address), origin: servers.origin });
  const what = [endpoint, objects.map(({ oid }) => oid)];
  await shareDownload(walk, what, () => downloadLfsObjects(gitDir, { objects, endpoint, servers }));
}

function whyNotFetched(walk: Walk, { size, isCanonical }: LfsPointer): string | null {
  if (!isCanonical) return 'The pointer is in an old or damaged form. Run "git add --renormalize ." and commit.';
  if (size > MAX_LFS_FILE_MB * MB || walk.lfsBytes + size > MAX_LFS_MB * MB)
    return `One file may have ${MAX_LFS_FILE_MB} MB, and all together ${MAX_LFS_MB} MB. Keep larger data out of the repository.`;
  walk.lfsBytes += size;
  return null;
}

async function addLfsFiles(walk: Walk, place: Place): Promise<void> {
  const { found, request } = walk;
  const pointers = await readLfsPointers(place.gitDir, place.commit);
  const reasons = pointers.map((pointer) => whyNotFetched(walk, pointer));
  const wanted = pointers.filter((_, index) => !reasons[index]);
  const failure = await fetchLfsObjects(walk, place, wanted).then(
    () => "Its size is not its content's. Add it again.",
    messageOf,
  );
  const pathsByReason = new Map<string, string[]>();
  for (const [index, pointer] of pointers.entries()) {
    const file = lfsFile(request.gitDir, pointer.oid);
    const reason = reasons[index] ?? (holds(file, pointer) ? null : failure);
    if (!reason) found.lfsObjects.set(pointer.oid, file);
    else {
      const path = place.prefix + pointer.path;
      found.missing.push({ path, isSubmodule: false });
      if (!pathsByReason.get(reason)?.push(path)) pathsByReason.set(reason, [path]);
    }
  }
  for (const [reason, paths] of pathsByReason) {
    const named =
      paths.slice(0, 3).map(readablePath).join(", ") + (paths.length > 3 ? ` and ${paths.length - 3} more` : "");
    found.warnings.push(`Only the Git LFS pointer is there for ${named}. ${reason}`);
  }
}

async function addPlace(walk: Walk, place: Place): Promise<void> {
  await addSubmodules(walk, place);
  await addLfsFiles(walk, place);
}

/** Brings a commit's submodules and LFS objects into the bare copy. No hook, filter or setting of a repository runs. */
export async function fetchExternalFiles(request: Request): Promise<ExternalFiles> {
  const { gitDir, commit, target, credentials, allowedHosts } = request;
  const source = await projectSource(request.origin);
  const servers = openServers({ origin: source.address, credentials, allowedHosts });
  const found: ExternalFiles = { submodules: [], lfsObjects: new Map(), missing: [], warnings: [] };
  const walk = { request, servers, checkout: source.folders[0], found, lfsBytes: 0 };
  await addPlace(walk, { gitDir, commit, target, prefix: "", depth: 0, source }).finally(servers.close);
  const more = found.warnings.splice(MAX_WARNINGS).length;
  if (more > 0) found.warnings.push(`There are ${more} more such warnings about submodules and Git LFS.`);
  return found;
}
