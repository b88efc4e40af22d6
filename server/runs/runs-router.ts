import { z } from "zod";
import { editFields } from "@/server/core/edit/edit-schemas";
import { MillwrightError } from "@/server/core/errors";
import {
  assignNeed,
  cancelRun,
  dismissCacheNotice,
  limitSchema,
  pauseRun,
  resumeRun,
  retryWork,
  setBudget,
} from "@/server/core/run/acts";
import { answerQuestion } from "@/server/core/run/amendments/answer";
import { quarantineTest, rerunGates } from "@/server/core/run/issues/acts";
import { standingOf } from "@/server/core/run/outcome";
import { approveMerge } from "@/server/core/run/shipping/acts";
import type { Actor } from "@/server/core/team/actor";
import { can, leastRole, visibleProjects } from "@/server/core/team/permissions";
import { prisma } from "@/server/platform/db/prisma";
import { loadOwner } from "@/server/platform/log/load-owner";
import { loadRun } from "@/server/platform/log/load-run";
import { readEvents } from "@/server/platform/log/read-events";
import { runStream } from "@/server/platform/log/streams";
import { procedure, router } from "@/server/platform/trpc/trpc";
import { act, actOnRun, words } from "./act-on-run";
import { allowRefusedHost } from "./allow-refused-host";
import { followRun } from "./follow-run";
import { listUnfinished } from "./list-unfinished";
import { readRun } from "./read-run";

const run = z.object({ runId: z.string() });
const waiver = z.object({ ids: z.array(z.string()).min(1).max(500), reason: words });

async function findAssignee(id: string, { projectId }: { projectId: string }): Promise<Actor> {
  const user = await prisma().user.findFirst({ where: { id, disabledAt: null } });
  if (user && (visibleProjects(user)?.includes(projectId) ?? true)) return { id, name: user.name };
  throw new MillwrightError("not-found", "That person cannot see this project. Choose someone who can.");
}

export const runsRouter = router({
  pause: act("steer", {}, pauseRun),
  resume: act("steer", {}, resumeRun),
  cancel: act("steer", {}, cancelRun),
  answer: act(
    "steer",
    { answer: words, question: z.string().max(100).nullish(), overrule: z.boolean().optional() },
    answerQuestion,
  ),
  retryWork: act("steer", { key: z.string() }, retryWork),
  raiseBudget: act("raise-budget", { budget: z.string(), ...limitSchema.shape, ...editFields(limitSchema) }, setBudget),
  dismissCacheNotice: act("steer", { model: z.string() }, dismissCacheNotice),
  approve: procedure("approve")
    .input(run.extend({ commit: z.string(), waive: waiver.optional() }))
    .mutation(({ ctx: { actor: by, role }, input: { runId, ...approval } }) => {
      if (approval.waive && !can(role, "waive"))
        throw new MillwrightError("forbidden", `Waiving a finding needs the ${leastRole("waive")} role.`);
      return actOnRun(runId, (now) => approveMerge(now, { ...approval, by }));
    }),
  allowHost: procedure("manage-projects")
    .input(run.extend({ host: z.string().max(300), issue: z.string().nullish() }))
    .mutation(({ ctx, input }) => allowRefusedHost({ ...input, by: ctx.actor })),
  rerunGates: act("steer", { issue: z.string().nullable(), gates: z.array(z.string()).max(50) }, rerunGates),
  quarantine: act("waive", { name: z.string().min(1).max(2_000), reason: words }, quarantineTest),
  assign: procedure("comment")
    .input(run.extend({ key: z.string(), assigneeId: z.string().nullable() }))
    .mutation(async ({ ctx: { actor: by }, input: { runId, key, assigneeId } }) => {
      const assignee = assigneeId === null ? null : await findAssignee(assigneeId, await loadRun(runId));
      await actOnRun(runId, (now) => assignNeed(now, { key, assignee, by }));
    }),
  unfinished: procedure("view")
    .input(z.object({ withinMs: z.number().min(0) }))
    .query(({ ctx, input }) => listUnfinished(ctx.projectIds, input.withinMs)),
  standing: procedure("view")
    .input(run)
    .query(async ({ input }) => standingOf(await readRun(input.runId))),
  follow: procedure("view")
    .input(run.extend({ after: z.int().min(0).nullable() }))
    .query(({ input, signal }) => followRun(input.runId, input.after, signal)),
  events: procedure("view")
    .input(run.extend({ after: z.int().min(0).default(0) }))
    .query(async ({ input: { runId, after } }) => {
      if (after === 0) await loadOwner(runId);
      return readEvents({ stream: runStream(runId), after, limit: 1_000 });
    }),
});
