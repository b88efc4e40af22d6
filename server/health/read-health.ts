import manifest from "@/package.json";
import { throwIfUnavailable } from "@/server/core/errors";
import { PROVIDERS } from "@/server/core/models/providers";
import { listConnections } from "@/server/models/connections";
import { modelUses, readModelSettings } from "@/server/models/model-settings";
import { pickedModel } from "@/server/models/picked-model";
import type { Work, Worker } from "@/server/platform/db/generated/client";
import { prisma } from "@/server/platform/db/prisma";
import { liveWorkers } from "@/server/platform/queue/leases";
import { inProjects } from "@/server/platform/trpc/project-scope";

const MAX_AGENTS = 100;

export interface Health {
  version: string;
  workers: (Omit<Worker, "holding"> & { busy: number })[];
  queue: { kind: string; waiting: number; running: number }[];
  /** Why work waits, such as a rate limit. */
  delays: { note: string; count: number }[];
  agents: (Work & { runTitle?: string })[];
  models: { model: string; uses: string[]; calls: number }[];
}

async function activeModels(projectIds: string[] | null): Promise<Health["models"]> {
  const connections = [...PROVIDERS, ...(await listConnections())];
  const [settings, open] = await Promise.all([
    readModelSettings(),
    // Naming the connections lets the index find the few open calls.
    prisma().modelCall.groupBy({
      by: ["model"],
      where: { provider: { in: connections }, open: true, ...inProjects(projectIds) },
      _count: true,
    }),
  ]);
  const picked = await pickedModel().catch(throwIfUnavailable);
  const uses = [...(picked ? [{ use: "default, picked by Millwright", model: picked }] : []), ...modelUses(settings)];
  const models = new Set([...uses, ...open].map(({ model }) => model));
  return [...models].map((model) => ({
    model,
    uses: uses.filter((each) => each.model === model).map(({ use }) => use),
    calls: open.find((group) => group.model === model)?._count ?? 0,
  }));
}

export async function readHealth(projectIds: string[] | null): Promise<Health> {
  const scope = inProjects(projectIds);
  const [workers, groups, agents, models] = await Promise.all([
    liveWorkers(),
    prisma().work.groupBy({
      by: ["kind", "status", "note"],
      where: { status: { in: ["waiting", "running"] }, ...scope },
      _count: true,
      orderBy: { kind: "asc" },
    }),
    prisma().work.findMany({
      where: { status: "running", role: { not: null }, ...scope },
      orderBy: { startedAt: "asc" },
      take: MAX_AGENTS,
    }),
    activeModels(projectIds),
  ]);
  const runs = await prisma().run.findMany({
    where: { id: { in: agents.map(({ runId }) => runId) } },
    select: { id: true, title: true },
  });
  const count = (status: string, field: "kind" | "note", value: string): number =>
    groups.reduce((sum, group) => sum + (group.status === status && group[field] === value ? group._count : 0), 0);
  const notes = new Set(groups.flatMap(({ status, note }) => (status === "waiting" && note) || []));
  return {
    version: manifest.version,
    workers: workers
      .sort((a, b) => a.startedAt.getTime() - b.startedAt.getTime())
      .map(({ holding, ...worker }) => ({ ...worker, busy: holding.length })),
    queue: [...new Set(groups.map(({ kind }) => kind))].map((kind) => ({
      kind,
      waiting: count("waiting", "kind", kind),
      running: count("running", "kind", kind),
    })),
    delays: [...notes].map((note) => ({ note, count: count("waiting", "note", note) })),
    agents: agents.map((agent) => ({ ...agent, runTitle: runs.find(({ id }) => id === agent.runId)?.title })),
    models,
  };
}
