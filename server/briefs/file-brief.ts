import { isDeepStrictEqual } from "node:util";
import { MillwrightError } from "@/server/core/errors";
import { event } from "@/server/core/run/events";
import { cleanBrief, singleIssuePlan, slugOf, titleOf } from "@/server/core/run/plan/brief";
import { checkPlan } from "@/server/core/run/plan/check-plan";
import { withBackground } from "@/server/core/run/plan/follow-up";
import { changePolicy } from "@/server/core/run/shipping/acts";
import type { SourceIssue } from "@/server/core/run/shipping/forge-state";
import type { Run } from "@/server/core/run/state";
import { LOG_MARK, REDACTED } from "@/server/core/secrets/marks";
import type { Actor } from "@/server/core/team/actor";
import { can, type TeamRole } from "@/server/core/team/permissions";
import { prisma } from "@/server/platform/db/prisma";
import { changeRun, startRun } from "@/server/platform/log/change-run";
import { redactText } from "@/server/platform/log/redact";
import { newId } from "@/server/platform/new-id";
import { awaitJob } from "@/server/platform/queue/await-job";
import { knownSecrets } from "@/server/platform/secrets/known-secrets";
import { type Project, readProject } from "@/server/projects/read-project";
import { readRun } from "@/server/runs/read-run";

interface NewBrief {
  actor: Actor;
  projectId: string;
  brief: string;
  title?: string;
  autoSign?: boolean;
  /** Files it as one issue, without a planner. */
  issue?: Parameters<typeof singleIssuePlan>[2];
  /** The id of a merged run of the same project, which the brief is told about. */
  follows?: string;
  source?: SourceIssue;
  /** The id that a schedule chose for the run. Nobody is there to be refused, so the run itself finds what stops it. */
  scheduledId?: string;
}

export async function readOpenProject(projectId: string): Promise<Project> {
  const project = await readProject(projectId);
  if (project.archived) throw new MillwrightError("conflict", "The project is archived. Add it again to file a brief.");
  return project;
}

/** The title goes into the branch's name, where the log's redaction would no longer know a key by its shape. */
export async function safeTitle(
  { title, brief }: Pick<NewBrief, "title" | "brief">,
  projectId?: string,
): Promise<string> {
  return titleOf(redactText((title?.trim() || brief).replace(LOG_MARK, REDACTED), await knownSecrets(projectId)));
}

/** For a brief that is filed with its plan signed in advance. */
export function requireMaySign(role: TeamRole): void {
  if (!can(role, "sign"))
    throw new MillwrightError("forbidden", "Signing a plan needs the maintainer role. File the brief without it.");
}

/** A run of another project is answered like one that does not exist, since the caller may not be allowed to see it. */
async function readFollowed(id: string, projectId: string): Promise<Run> {
  if (!(await prisma().run.findFirst({ where: { id, projectId }, select: { id: true } })))
    throw new MillwrightError("not-found", `This project has no run "${id}" to follow up.`);
  const run = await readRun(id);
  if (run.ended?.how === "merged") return run;
  const instead = run.ended ? "File a brief of its own." : "Request changes in that run instead.";
  throw new MillwrightError("conflict", `The run ${id} has not been merged, so it cannot be followed up. ${instead}`);
}

/** A change to a project reaches only the runs that exist by then, so a new run looks once more. */
function catchUp(runId: string, by: Actor): Promise<unknown> {
  return changeRun({
    runId,
    async decide(run) {
      const { settings: policy, archived } = await readProject(run.projectId);
      if (run.ended) return [];
      return archived ? [event("run.cancelled", { by })] : changePolicy(run, { policy, by });
    },
  });
}

/** Starts a run, once it is known that nothing would stop it at its first step. */
export async function fileBrief(given: NewBrief): Promise<{ runId: string }> {
  const { actor: by, projectId, autoSign = false, issue } = given;
  const own = cleanBrief(given.brief);
  const followed = given.follows === undefined ? null : await readFollowed(given.follows, projectId);
  const brief = followed ? cleanBrief(withBackground(own, followed), "The brief, with its background,") : own;
  const title = await safeTitle({ ...given, brief: own }, projectId);
  const draft = issue && singleIssuePlan(title, own, issue);
  const problems = draft ? checkPlan(draft, { survey: null, baseline: null, issues: {}, order: [] }) : [];
  if (problems.length > 0) throw new MillwrightError("invalid", problems.join(" "));
  const { origin } = await readOpenProject(projectId);
  const ready = given.scheduledId ? null : await awaitJob("check-readiness", { projectId, origin });
  // That can take seconds.
  const { settings: policy } = await readOpenProject(projectId);
  const id = given.scheduledId ?? newId();
  // Lower case and hyphens can make a secret of other words.
  const slug = slugOf(redactText(slugOf(title), await knownSecrets(projectId)));
  const branch = `millwright/${slug}-${id.slice(0, 6)}`;
  await startRun({ id, projectId, title, brief, branch, policy, autoSign, by, ...ready }, [
    ...(draft ? [event("plan.proposed", { draft, by })] : []),
    ...(given.source ? [event("forge.linked", given.source)] : []),
  ]);
  const { settings, archived } = await readProject(projectId);
  if (archived || !isDeepStrictEqual(settings, policy)) await catchUp(id, by);
  return { runId: id };
}
