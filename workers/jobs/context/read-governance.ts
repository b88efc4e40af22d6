import { posix } from "node:path";
import { LINK_MODE } from "@/server/core/claims/uncommittable";
import { withoutRepeats } from "@/server/core/governance/folder-documents";
import { GOVERNANCE_DOCUMENTS } from "@/server/core/settings/repo-settings";
import { showDocument } from "@/server/core/text/show-bytes";
import type { Documents } from "@/workers/agent/roles/sections";
import { readListing } from "@/workers/git/read-trees";
import type { Repository } from "@/workers/git/repository";
import { modesOf } from "@/workers/sandbox/workspace/list-tree";

const MAX_LINKS = 4;

/** Links are followed within the commit, never on disk. */
async function readThroughLinks(repository: Repository, commit: string, paths: string[]): Promise<Map<string, string>> {
  const modeOf = modesOf((await readListing(repository.gitDir, commit)).files);
  const texts = new Map<string, string>();
  let wanted = paths.map((path) => ({ path, at: path }));
  for (let links = 0; links <= MAX_LINKS && wanted.length > 0; links++) {
    const files = await repository.readFiles(commit, [...new Set(wanted.map(({ at }) => at))]);
    wanted = wanted.flatMap(({ path, at }) => {
      if (modeOf(at) !== LINK_MODE) {
        texts.set(path, showDocument(files.get(at)));
        return [];
      }
      const target = String(files.get(at));
      texts.set(path, `[This is a link to ${target}, which leads to no file of the repository.]`);
      const next = posix.join(posix.dirname(at), target);
      return !posix.isAbsolute(target) && modeOf(next) ? { path, at: next } : [];
    });
  }
  return texts;
}

/** The base's documents in the root, by precedence, and then those of `inFolders`. No text is given twice. */
export async function readGovernance(
  repository: Repository,
  { base, governance }: { base: string; governance: string[] },
  inFolders: string[] = [],
): Promise<Documents> {
  const inRoot = GOVERNANCE_DOCUMENTS.flatMap((name) =>
    governance.filter((path) => path.toLowerCase() === name.toLowerCase()),
  );
  const paths = [...inRoot, ...inFolders];
  if (paths.length === 0) return [];
  const texts = await readThroughLinks(repository, base, paths);
  return withoutRepeats(paths.map((name) => ({ name, text: texts.get(name) ?? "" })));
}
