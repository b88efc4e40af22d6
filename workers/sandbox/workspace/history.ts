import { join } from "node:path";
import { LRUCache } from "lru-cache";
import { quote } from "@/server/core/text/quote";
import { DETACHED } from "@/workers/git/remote";
import type { Repository, Tag } from "@/workers/git/repository";
import { hashOf } from "@/workers/sandbox/store/hash-of";
import { useLayer } from "@/workers/sandbox/store/use-layer";
import type { WorkspaceOptions } from "./workspace";

const OBJECTS = "objects";

interface OpenHistory {
  /** Object stores on the host, for `DiskOptions.history`. */
  folders: string[];
  /** The call of guest/checkout.sh that makes the workspace's own repository. */
  call: string;
}

/** An origin that is down holds no agent up: the history then has no tags. */
const tagLists = new LRUCache<string, Tag[], Repository>({
  max: 64,
  fetchMethod: (_key, _stale, { context }) => context.listTags().catch(() => []),
  ignoreFetchAbort: true,
});

/** The history comes in two cached parts, so that a new commit on the target branch costs only the small one. */
async function historyLayers(
  { repository, signal }: WorkspaceOptions,
  { target, tags, user }: { target: string; tags: Tag[]; user: string },
): Promise<string[]> {
  const nameOf = (...key: unknown[]): string => `history-${hashOf([repository.gitDir, ...key])}`;
  const recent = await useLayer({
    name: nameOf(target, tags),
    user,
    signal,
    async build(layer) {
      const since = await repository.findMilestone(target);
      await repository.packHistory({ commit: target, since, tags, folder: join(layer, OBJECTS) });
      return since;
    },
  });
  const commit = recent.facts;
  if (!commit) return [join(recent.folder, OBJECTS)];
  const older = await useLayer({
    name: nameOf(commit),
    user,
    signal,
    build: (layer) => repository.packHistory({ commit, since: null, tags: [], folder: join(layer, OBJECTS) }),
  });
  return [recent, older].map(({ folder }) => join(folder, OBJECTS));
}

/** The latest commit of the target branch that `commit` holds. Being one of that branch's own, it leads to no attempt. */
export async function findTarget({ repository, commit }: WorkspaceOptions, tips: string[]): Promise<string | null> {
  if (tips.includes(commit)) return commit;
  const isHere = await Promise.all(tips.map((tip) => repository.has(tip)));
  const present = tips.filter((_, index) => isHere[index]);
  return present.length > 0 ? repository.forkPoint(commit, present) : null;
}

/** `user` is the live folder that keeps the layers from being swept. */
export async function openHistory(options: WorkspaceOptions, user: string): Promise<OpenHistory> {
  const { repository, history } = options;
  if (!history) return { folders: [], call: "own_repository" };
  const [target, tags, baseTree] = await Promise.all([
    findTarget(options, history.tips),
    tagLists.forceFetch(`${repository.gitDir} ${history.tagsAsOf}`, { context: repository }),
    repository.treeOf(history.base ?? options.commit),
  ]);
  const variables = [
    `TARGET=${target ?? ""}`,
    `BRANCH=${history.branch === DETACHED ? "" : quote(history.branch)}`,
    `BASE_TREE=${baseTree}`,
    `UNCOMMITTED=${history.isUncommitted ? 1 : ""}`,
  ];
  return {
    folders: target ? await historyLayers(options, { target, tags, user }) : [],
    call: `${variables.join(" ")} own_repository`,
  };
}
