import { setTimeout as sleep } from "node:timers/promises";
import { FORGE_CHANNEL } from "@/server/forges/wake-watcher";
import { listen } from "@/server/platform/db/listen";
import { connect, databaseUrl } from "@/server/platform/db/pool";
import { LOG_CHANNEL } from "@/server/platform/log/watch";
import { logger } from "@/server/platform/logger";
import { listProjects, type Project } from "@/server/projects/read-project";
import { isEverythingPaused } from "@/server/runs/everything-paused";
import { syncProject } from "./sync-project";

/** A run's changes within this time reach its issue as one. */
const GATHER_MS = 500;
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

/** Keeps every project and its forge in step, until stopped. With no forge, it costs a query every ten seconds. */
export async function watchForges(): Promise<{ stop(): Promise<void> }> {
  const underWay = new Map<string, Promise<unknown>>();
  const warn = (err: unknown): void => logger.warn({ err }, "A forge was not brought up to date");
  let projects: Project[] = [];
  let woken = true;
  let passedAt = 0;

  async function pass(reads: boolean): Promise<void> {
    woken = false;
    passedAt = Date.now();
    projects = (await listProjects(null)).filter(({ settings }) => settings.forge);
    for (const project of projects) {
      const { id } = project;
      // A slow forge holds up no other, and is looked at again once it is through.
      if (underWay.has(id)) woken = true;
      else {
        const sync = syncAlone(project, reads).catch(warn);
        underWay.set(
          id,
          sync.finally(() => underWay.delete(id)),
        );
      }
    }
  }

  let passing: Promise<unknown> = Promise.resolve();
  const timer = setInterval(() => {
    const everyMs = Math.min(IDLE_MS, ...projects.map(({ settings }) => (settings.forge?.pollSeconds ?? 0) * 1_000));
    if (woken || Date.now() >= passedAt + everyMs) passing = pass(true).catch(warn);
  }, GATHER_MS);
  const unlisten = await Promise.all([
    listen({ channel: FORGE_CHANNEL, onNotify: () => (woken = true) }),
    listen({ channel: LOG_CHANNEL, onNotify: () => (woken ||= projects.length > 0) }),
  ]);

  /** A command that stops its worker as its run settles still leaves the issue showing how it did. */
  async function lastPass(): Promise<void> {
    await passing;
    await Promise.all(underWay.values());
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
