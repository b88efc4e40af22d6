import { z } from "zod";
import { connect, databaseUrl, pool } from "@/server/platform/db/pool";
import { FORGE_GATHER_MS, wakeJob } from "@/server/platform/queue/wake-jobs";
import { listProjects, type Project } from "@/server/projects/read-project";
import { isEverythingPaused } from "@/server/runs/everything-paused";
import { defineJob, defineScheduledJob } from "@/workers/runtime/define-job";
import { syncProject } from "./sync-project";

async function projectsOnForges(): Promise<Project[]> {
  return (await listProjects(null)).filter(({ settings }) => settings.forge);
}

/**
 * One worker at a time speaks to a project's forge. The lock ends with its connection, so a crash frees it at once.
 * False if another worker holds the lock, and this one does not wait.
 */
async function syncAlone(project: Project, { reads, waits }: { reads: boolean; waits: boolean }): Promise<boolean> {
  const client = await connect(databaseUrl());
  try {
    const take = waits ? "pg_advisory_lock" : "pg_try_advisory_lock";
    const lock = `SELECT ${take}(hashtextextended($1, 0)) AS taken, clock_timestamp() AS now`;
    const { taken, now } = (await client.query(lock, [`forge:${project.id}`])).rows[0];
    if (taken === false) return false;
    await syncProject(project, { now, reads });
    return true;
  } finally {
    await client.end();
  }
}

/** Brings a project and its forge in step. A webhook or a change of a run wakes it, and it wakes itself to poll. */
export const syncForge = defineJob({
  payload: z.object({ projectId: z.string() }),
  async run({ projectId }): Promise<void> {
    const project = (await projectsOnForges()).find(({ id }) => id === projectId);
    if (!project?.settings.forge) return;
    const synced = await syncAlone(project, { reads: !(await isEverythingPaused()), waits: false });
    wakeJob("sync-forge", { projectId }, synced ? project.settings.forge.pollSeconds * 1_000 : FORGE_GATHER_MS);
  },
});

/** Makes up for a lost `sync-forge`. A forge is still read no more often than its project says. */
export const pollForges = defineScheduledJob({ everySeconds: 10, atStart: true }, async () => {
  for (const { id } of await projectsOnForges()) wakeJob("sync-forge", { projectId: id }, FORGE_GATHER_MS);
});

/** A command stops its worker as soon as its run settles, and the forge's issue must still show how the run did. */
export const finishForges = defineScheduledJob({ atStop: true, onEachWorker: true }, async () => {
  const { rows } = await pool().query(`SELECT DISTINCT "projectId" FROM "ForgeLink" WHERE NOT finished`);
  const linked = (await projectsOnForges()).filter(({ id }) => rows.some(({ projectId }) => projectId === id));
  await Promise.all(linked.map((project) => syncAlone(project, { reads: false, waits: true })));
});
