import { INTAKE_LABEL } from "@/server/core/forge/labels";
import { holdOn } from "@/server/core/run/shipping/pull-request";
import type { Run } from "@/server/core/run/state";
import type { ForgeWatch } from "@/server/platform/db/generated/client";
import { prisma } from "@/server/platform/db/prisma";
import { changeRun } from "@/server/platform/log/change-run";
import { loadRun } from "@/server/platform/log/load-run";
import { safeMessageOf } from "@/server/platform/secrets/known-secrets";
import type { Project } from "@/server/projects/read-project";
import type { Forge } from "@/workers/forge/forge";
import { type ForgeError, retryTimeOf } from "@/workers/forge/forge-errors";
import { hearNews, type RecordNews } from "./hear-news";
import { retryHeldMerge } from "./merge-on-forge";
import { forgeOf } from "./project-forge";
import { takeInIssue } from "./take-in-issue";
import { tellForge } from "./tell-forge";

/** While webhooks arrive, polling only catches one that was lost. */
const BACKSTOP_MS = 5 * 60_000;
const WEBHOOKS_ALIVE_MS = 7 * 24 * 3_600_000;

/** Ended runs first, so that an issue's last word is that of its latest run. */
async function linkedRuns(projectId: string): Promise<Run[]> {
  const links = await prisma().forgeLink.findMany({
    where: { projectId, finished: false },
    orderBy: { endedAt: { sort: "asc", nulls: "last" } },
  });
  return Promise.all(links.map(({ runId }) => loadRun(runId)));
}

function isDue({ readAt, webhookAt, error }: ForgeWatch, poll: { everyMs: number; now: number; runs: Run[] }): boolean {
  if (!readAt || error || (webhookAt && webhookAt >= readAt)) return true;
  const isTold = webhookAt && poll.now < webhookAt.getTime() + WEBHOOKS_ALIVE_MS && !poll.runs.some(holdOn);
  return poll.now >= readAt.getTime() + (isTold ? Math.max(BACKSTOP_MS, poll.everyMs) : poll.everyMs);
}

async function readRun(forge: Forge, run: Run): Promise<void> {
  const record: RecordNews = (decide) => changeRun({ runId: run.id, decide: (now) => (now.ended ? [] : decide(now)) });
  await hearNews(forge, run, record);
  await retryHeldMerge(forge, await loadRun(run.id), record);
}

/** Does each in turn. Trouble with one issue or pull request is kept for later; trouble with the forge stops all. */
async function eachOf<T>(items: readonly T[], faults: unknown[], task: (item: T) => Promise<void>): Promise<void> {
  for (const item of items) {
    await task(item).catch((error: ForgeError) => {
      if (["unauthorized", "unavailable", "too-many"].includes(error.code)) throw error;
      faults.push(error);
    });
  }
}

/**
 * Reads a project's forge if that is due and `reads` allows, then tells it what has changed. The caller holds the
 * project's lock. Every step compares what is with what should be, so a pass that is cut short is simply made again.
 */
export async function syncProject(project: Project, { now, reads }: { now: Date; reads: boolean }): Promise<void> {
  const { id: projectId, settings } = project;
  const where = { projectId };
  const everyMs = (settings.forge?.pollSeconds ?? 0) * 1_000;
  const watch = await prisma().forgeWatch.upsert({ where, create: where, update: {} });
  if (watch.retryAt && watch.retryAt > now) return;
  const runs = await linkedRuns(projectId);
  const due = reads && isDue(watch, { everyMs, now: now.getTime(), runs });
  const faults: unknown[] = [];
  try {
    const forge = await forgeOf(project);
    if (due) {
      const unended = runs.filter(({ ended }) => !ended);
      await eachOf(unended, faults, (run) => readRun(forge, run));
      const labelled = settings.forge?.intake ? await forge.issues.listLabelled(INTAKE_LABEL) : [];
      await eachOf(labelled.reverse(), faults, (issue) => takeInIssue(forge, projectId, issue));
    }
    await eachOf(due ? await linkedRuns(projectId) : runs, faults, (run) => tellForge(forge, run));
  } catch (error) {
    faults.unshift(error);
  }
  const [fault] = faults;
  if (fault) {
    const error = await safeMessageOf(fault);
    const retryAt = new Date(retryTimeOf(fault) ?? now.getTime() + everyMs);
    await prisma().forgeWatch.update({ where, data: { error, retryAt } });
  } else if (due) await prisma().forgeWatch.update({ where, data: { readAt: now, error: null, retryAt: null } });
}
