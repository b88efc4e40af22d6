import { setTimeout as sleep } from "node:timers/promises";
import { FORGE_CHANNEL } from "@/server/forges/wake-watcher";
import { listen } from "@/server/platform/db/listen";
import { connect, databaseUrl, pool } from "@/server/platform/db/pool";
import { runStream } from "@/server/platform/log/streams";
import { LOG_CHANNEL } from "@/server/platform/log/watch";
import { logger } from "@/server/platform/logger";
import { listProjects, type Project } from "@/server/projects/read-project";
import { isEverythingPaused } from "@/server/runs/everything-paused";
import { syncProject } from "./sync-project";

/** A run's changes within this time reach its issue as one. */
const GATHER_MS = 500;
/** Every project is looked at this often, in case a notification was lost. That asks its forge nothing. */
const IDLE_MS = 10_000;
const STOP_MS = 8_000;

/** One worker at a time speaks to a project's forge. The lock ends with its connection, so a crash frees it at once. */
async function syncAlone(project: Project, reads: boolean): Promise<void> {
  const client = await connect(databaseUrl());
  try {
    const lock = `SELECT pg_try_advisory_lock(hashtextextended($1, 0)) AS ours, now()`;
    const { ours, now } = (await client.query(lock, [`forge:${project.id}`])).rows[0];
    if (ours) await syncProject(project, { now, reads: reads && !(await isEverythingPaused()) });
  } finally {
    await client.end();
  }
}

/** The project of each run whose forge has still to hear of it, by the run's stream. */
async function linkedStreams(): Promise<Map<string, string>> {
  const { rows } = await pool().query(`SELECT "runId", "projectId" FROM "ForgeLink" WHERE NOT finished`);
  return new Map(rows.map(({ runId, projectId }) => [runStream(runId), projectId]));
}

/** Keeps every project and its forge in step, until stopped. With no forge, it costs a query every ten seconds. */
export async function watchForges(): Promise<{ stop(): Promise<void> }> {
  const warn = (err: unknown): void => logger.warn({ err }, "A forge was not brought up to date");
  const underWay = new Map<string, Promise<unknown>>();
  const woken = new Set<string>();
  let streams = new Map<string, string>();
  let passing: Promise<unknown> = Promise.resolve();
  let allDueAt = 0;

  async function pass(reads: boolean): Promise<void> {
    const isAllDue = Date.now() >= allDueAt;
    // A slow forge holds up no other, and is looked at again once it is through.
    const due = [...woken].filter((id) => !underWay.has(id) && woken.delete(id));
    if (!isAllDue && due.length === 0) return;
    if (isAllDue) allDueAt = Date.now() + IDLE_MS;
    const projects = (await listProjects(null)).filter(({ settings }) => settings.forge);
    for (const project of projects) {
      const { id, settings } = project;
      allDueAt = Math.min(allDueAt, Date.now() + (settings.forge?.pollSeconds ?? 0) * 1_000);
      if (underWay.has(id) || !(isAllDue || due.includes(id))) continue;
      const sync = syncAlone(project, reads).then(async () => {
        const known = streams;
        streams = await linkedStreams();
        // A run that was not yet known may have changed unheard.
        for (const [stream, projectId] of streams) if (!known.has(stream)) woken.add(projectId);
      });
      underWay.set(
        id,
        sync.catch(warn).finally(() => underWay.delete(id)),
      );
    }
  }

  const timer = setInterval(() => {
    passing = passing.then(() => pass(true)).catch(warn);
  }, GATHER_MS);
  const wake = (projectId?: string): unknown => projectId && woken.add(projectId);
  const unlisten = await Promise.all([
    listen({ channel: FORGE_CHANNEL, onNotify: wake }),
    listen({ channel: LOG_CHANNEL, onNotify: (stream) => wake(streams.get(stream)) }),
  ]);

  /** A command that stops its worker as its run settles still leaves the issue showing how it did. */
  async function lastPass(): Promise<void> {
    await passing;
    await Promise.all(underWay.values());
    for (const projectId of streams.values()) wake(projectId);
    await pass(false);
    await Promise.all(underWay.values());
  }

  return {
    async stop() {
      clearInterval(timer);
      for (const each of unlisten) each();
      await Promise.race([lastPass().catch(warn), sleep(STOP_MS, null, { ref: false })]);
    },
  };
}
