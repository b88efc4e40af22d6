import { LRUCache } from "lru-cache";
import { fileBrief } from "@/server/briefs/file-brief";
import { messageOf } from "@/server/core/errors";
import { briefOfIssue } from "@/server/core/forge/issue-address";
import { INTAKE_LABEL, sameName } from "@/server/core/forge/labels";
import { event } from "@/server/core/run/events";
import { cleanBrief } from "@/server/core/run/plan/brief";
import { forgeActor } from "@/server/core/run/shipping/forge-state";
import { prisma } from "@/server/platform/db/prisma";
import { changeRun } from "@/server/platform/log/change-run";
import { loadRun } from "@/server/platform/log/load-run";
import { logger } from "@/server/platform/logger";
import { safeMessageOf } from "@/server/platform/secrets/known-secrets";
import type { Forge } from "@/workers/forge/forge";
import type { ForgeIssue, Labelling } from "@/workers/forge/shapes";
import { attachUploads } from "./attach-uploads";
import { tellForge } from "./tell-forge";

/** A forge's times are in whole seconds, and its clock is not ours. */
const SLACK_MS = 5_000;
const CHANGED = "This issue has changed since it was labelled, and its author has no write access.";
/** Anyone may read an issue, so the cause stays off it. */
const NOT_READY = "The project cannot take a brief now, and the worker's log says why.";

/** Issues that were passed over, with their time of change. They cost no request until they change again. */
const passedOver = new LRUCache<string, number>({ max: 20_000 });

/** The text that the labelling's own webhook carried, if one came. */
async function textWhenLabelled(projectId: string, issue: ForgeIssue, { by, at }: Labelling): Promise<string | null> {
  const delivery = await prisma().forgeDelivery.findFirst({
    where: { projectId, issue: issue.number, at: { gte: new Date(at) } },
    orderBy: { at: "desc" },
  });
  return delivery && sameName(delivery.sender ?? "", by) ? delivery.brief : null;
}

/** Taking the label off comes last, so a crash before it only writes the same comment again. */
async function turnAway(forge: Forge, { number }: ForgeIssue, reason: string): Promise<void> {
  const body = `**Millwright:** No run was started. ${reason} Read it, then add the \`${INTAKE_LABEL}\` label again.`;
  await forge.comments.setStatus({ number, body });
  await forge.issues.changeLabels({ number, add: [], remove: [INTAKE_LABEL] });
}

/** Starts a run for a labelled issue, once for each labelling by someone with write access. */
export async function takeInIssue(forge: Forge, projectId: string, issue: ForgeIssue): Promise<void> {
  const key = `${projectId} ${issue.number}`;
  if (passedOver.get(key) === issue.updatedAt) return;
  const links = await prisma().forgeLink.findMany({ where: { projectId, issue: issue.number } });
  const unended = links.find(({ endedAt }) => !endedAt);
  if (unended && (await loadRun(unended.runId)).triage?.verdict !== "reject") return;

  const labelling = await forge.issues.readLabelling(issue, INTAKE_LABEL);
  // A label that was added during an earlier run asked for nothing new.
  const isSpent = ({ id, at }: Labelling): boolean =>
    links.some(({ labelling: used, endedAt }) => used === id || at + SLACK_MS < (endedAt?.getTime() ?? 0));
  if (!labelling || labelling.verdict === "untrusted" || isSpent(labelling)) {
    if (Date.now() > issue.updatedAt + SLACK_MS) passedOver.set(key, issue.updatedAt);
    return;
  }
  const vouched = await textWhenLabelled(projectId, issue, labelling);
  if (!vouched && labelling.verdict === "changed") return turnAway(forge, issue, CHANGED);
  const text = vouched ?? briefOfIssue(issue);
  try {
    cleanBrief(text);
  } catch (error) {
    return turnAway(forge, issue, messageOf(error));
  }
  const brief = await attachUploads(forge, projectId, text, issue);
  const actor = forgeActor(labelling.by);
  if (unended) {
    const cancelled = [event("run.cancelled", { by: actor })];
    await changeRun({ runId: unended.runId, decide: ({ ended }) => (ended ? [] : cancelled) });
  }
  const source = { number: issue.number, url: issue.url, labelling: labelling.id };
  try {
    await fileBrief({ actor, projectId, brief, source });
  } catch (error) {
    const cause = await safeMessageOf(error);
    logger.warn({ issue: issue.url, cause }, "No run was started for a labelled issue");
    // The cancelled run's status goes on the issue first, or it would later write over this refusal.
    if (unended) await tellForge(forge, await loadRun(unended.runId));
    await turnAway(forge, issue, NOT_READY);
  }
}
