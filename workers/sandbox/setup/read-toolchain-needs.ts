import { LRUCache } from "lru-cache";
import { z } from "zod";
import { ciVersions } from "@/server/core/ci/ci-versions";
import { informsCi } from "@/server/core/ci/read-ci";
import { looksLike } from "@/server/core/ecosystems";
import { baseName, inFolder } from "@/server/core/ecosystems/paths";
import type { RepoSettings } from "@/server/core/settings/repo-settings";
import { calledPrograms, commandsOf } from "@/server/core/toolchains/called-programs";
import type { WantedVersions } from "@/server/core/toolchains/choose-version";
import { DEVCONTAINER_FILES } from "@/server/core/toolchains/manager-files";
import { VERSION_FILES, wantedVersions } from "@/server/core/toolchains/wanted-versions";
import { readJson, readText, type TreeListing } from "@/workers/sandbox/workspace/list-tree";
import { hashOf } from "../store/hash-of";

export interface ToolchainNeeds {
  wanted: WantedVersions;
  /** The programs that the project's commands look for on the PATH. */
  programs: string[];
}

/** `blobs` holds each file that was asked for, so that most commits can use what another's files gave. */
const known = new LRUCache<string, { needs: ToolchainNeeds; blobs: Map<string, string | undefined> }>({ max: 200 });

const ciFilesByListing = new WeakMap<object, string[]>();

function ciFilesOf(files: TreeListing["files"]): string[] {
  const paths = ciFilesByListing.get(files) ?? [...files.keys()].filter(informsCi);
  ciFilesByListing.set(files, paths);
  return paths;
}

/** What the repository and its settings ask of the sandbox's programs. */
export async function readToolchainNeeds(listing: TreeListing, settings: RepoSettings): Promise<ToolchainNeeds> {
  const { repository, commit, files, manifests } = listing;
  const commands = commandsOf(settings);
  const ciFiles = ciFilesOf(files);
  const key = hashOf([repository.gitDir, commands, settings.env, manifests, ciFiles]);
  const earlier = known.get(key);
  if (earlier && [...earlier.blobs].every(([path, blob]) => files.get(path) === blob)) return earlier.needs;

  const blobs = new Map<string, string | undefined>();
  const exists = (path: string): boolean => blobs.set(path, files.get(path)) && files.has(path);
  const scripts = new Map<string, Promise<string | undefined>>();
  const { programs, folders } = await calledPrograms(commands, {
    list: async () => manifests,
    async read(path) {
      if (!scripts.has(path) && exists(path)) scripts.set(path, readText(listing, path));
      return scripts.get(path);
    },
  });
  const inFolders = folders.flatMap((folder) => VERSION_FILES.map((file) => inFolder(folder, file)));
  const paths = [...new Set([...inFolders, ...(programs.length > 0 ? ciFiles : [])])].filter(exists);
  const texts = paths.length > 0 ? await repository.readTexts(commit, paths) : new Map<string, string>();
  const read = (path: string): string | undefined => texts.get(path);
  const wanted = wantedVersions({
    folders,
    read,
    programs: programs.map(baseName),
    runsScripts: programs.some((program) => program.includes("/") || looksLike("taskRunner", program)),
    env: settings.env,
    ciVersions: Object.entries(ciVersions({ paths, read })).flatMap(([name, versions]) =>
      versions.map((version) => ({ name, version, source: "CI" })),
    ),
  });
  const needs = { wanted, programs };
  known.set(key, { needs, blobs });
  return needs;
}

export async function readDevcontainerImage(listing: TreeListing): Promise<string | undefined> {
  const path = DEVCONTAINER_FILES.find((file) => listing.files.has(file));
  return path && z.object({ image: z.string() }).safeParse(await readJson(listing, path)).data?.image;
}
