import { afterEach, beforeAll, expect } from "vitest";
import { outcomeOf } from "@/server/core/run/outcome";
import type { Run } from "@/server/core/run/state";
import { prisma } from "@/server/platform/db/prisma";
import { loadRun } from "@/server/platform/log/load-run";
import { runStream } from "@/server/platform/log/streams";
import { waitFor } from "@/server/platform/log/wait-for";
import { api } from "./factory";
import { type ForgeRepository, startForge, type TestForge } from "./forge-repository";

export const eventually = <T>(read: () => Promise<T> | T) => expect.poll(read, { timeout: 45_000, interval: 100 });

export function untilRun(runId: string, check: (run: Run) => unknown = outcomeOf): Promise<Run> {
  return waitFor({ stream: runStream(runId) }, async () => {
    const run = await loadRun(runId);
    return check(run) ? run : undefined;
  });
}

interface ForgeProject extends ForgeRepository {
  projectId: string;
  /** The ids of the runs that an issue has started. */
  runsOf(issue: number): Promise<string[]>;
  runOf(issue: number): Promise<string>;
}

interface Options {
  files?: Record<string, string> | null;
  settings?: object;
  pollSeconds?: number;
}

/** A real Gitea for the file, and projects that are connected to it. A worker must be running. */
export function useForgeProjects(): { forge(): TestForge; add(options?: Options): Promise<ForgeProject> } {
  let forge: TestForge;
  const added: string[] = [];
  beforeAll(async () => {
    forge = await startForge();
    return forge.stop;
  }, 300_000);
  afterEach(async () => {
    Object.assign(forge, { refuse: undefined, meanwhile: undefined });
    for (const projectId of added.splice(0)) await api.forges.disconnect({ projectId });
  });
  return {
    forge: () => forge,
    async add({ files, settings, pollSeconds = 1 } = {}) {
      const repository = await forge.addRepository(files);
      const { projectId } = await api.projects.add({ origin: repository.origin, token: forge.token });
      await api.forges.connect({ projectId, forge: { kind: "gitea", intake: true, pollSeconds } });
      if (settings) await api.projects.update({ projectId, settings });
      added.push(projectId);
      const runsOf = async (issue: number): Promise<string[]> =>
        (await prisma().forgeLink.findMany({ where: { projectId, issue } })).map(({ runId }) => runId);
      async function runOf(issue: number): Promise<string> {
        await eventually(() => runsOf(issue)).toHaveLength(1);
        return (await runsOf(issue))[0] ?? "";
      }
      return { ...repository, projectId, runsOf, runOf };
    },
  };
}
