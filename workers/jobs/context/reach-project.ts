import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import { LRUCache } from "lru-cache";
import { isMillwrightError } from "@/server/core/errors";
import type { Environment } from "@/server/core/settings/environment";
import { untilClosed } from "@/server/platform/db/close-database";
import { keptOwner, loadOwner } from "@/server/platform/log/load-owner";
import { loadRun } from "@/server/platform/log/load-run";
import { liveWorkers } from "@/server/platform/queue/leases";
import { readProject } from "@/server/projects/read-project";
import { type OriginOptions, probeOrigin } from "@/workers/git/connect-remote";
import { hasFetched } from "@/workers/git/open-repository";
import { gitCredentialsOf } from "@/workers/jobs/forge/project-forge";

/** How soon a worker tries again an origin that it could not reach. */
const RETRY_MS = 10_000;

interface Reach {
  origin: string;
  obstacle: string | null;
}

export async function probeObstacle({ origin, credentials }: Required<OriginOptions>): Promise<string | null> {
  try {
    await probeOrigin({ origin, credentials });
    return null;
  } catch (error) {
    if (!isMillwrightError(error)) throw error;
    // Every worker would have the project's own credentials refused, so that is for the work to report.
    return error.code === "unauthorized" && (credentials.token || credentials.sshKey) ? null : error.message;
  }
}

async function probe(projectId: string): Promise<Reach> {
  const project = await readProject(projectId);
  const { origin } = project;
  if (await hasFetched(origin)) return { origin, obstacle: null };
  // Credentials that the forge refuses to give are the same for every worker, so the work itself reports that.
  const credentials = await gitCredentialsOf(project).catch(() => null);
  return { origin, obstacle: credentials && (await probeObstacle({ origin, credentials })) };
}

function reaches(): LRUCache<string, Reach> {
  return untilClosed(
    "reaches",
    () =>
      new LRUCache<string, Reach>({
        max: 10_000,
        async fetchMethod(projectId, _stale, { options }) {
          const reach = await probe(projectId);
          if (reach.obstacle) options.ttl = RETRY_MS;
          return reach;
        },
      }),
  );
}

async function obstacleTo(projectId: string): Promise<string | null> {
  const { origin, obstacle } = await reaches().forceFetch(projectId);
  if (obstacle || !isAbsolute(origin) || existsSync(origin)) return obstacle;
  // A folder that has gone may still be there for others. A lone worker goes on, and the work that needs it says so.
  return (await liveWorkers()).length > 1 ? `There is no folder at ${origin}.` : null;
}

/** Why this worker cannot read a project's repository or its references, or null. Once it can, this costs a `stat`. */
async function findObstacle(projectId: string, { references }: Environment): Promise<string | null> {
  const obstacles = await Promise.all([projectId, ...references.map((each) => each.projectId)].map(obstacleTo));
  return obstacles.find(Boolean) ?? null;
}

export async function projectObstacle({ projectId }: { projectId: string }): Promise<string | null> {
  return findObstacle(projectId, (await readProject(projectId)).settings.environment);
}

export async function runObstacle({ runId }: { runId: string }): Promise<string | null> {
  return projectObstacle(await loadRun(runId));
}

export async function leasedObstacle(ownerId: string): Promise<string | null> {
  const { projectId, policy } = keptOwner(ownerId)?.state ?? (await loadOwner(ownerId));
  // A conversation with the builder has no project.
  const obstacle = projectId && policy ? await findObstacle(projectId, policy.environment) : null;
  return obstacle && `It waits for a worker that can read the repository. ${obstacle}`;
}
