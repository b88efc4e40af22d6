import { z } from "zod";
import { requireMaySign } from "@/server/briefs/file-brief";
import { whyNotApproveByPolicy } from "@/server/core/autonomy/apply-autonomy";
import { editFields } from "@/server/core/edit/edit-schemas";
import { forgeChangeSchema } from "@/server/core/forge/forge-settings";
import { holdOn } from "@/server/core/run/shipping/pull-request";
import { newToken } from "@/server/platform/auth/tokens";
import { prisma } from "@/server/platform/db/prisma";
import { recordAct } from "@/server/platform/log/record-act";
import { procedure, router } from "@/server/platform/trpc/trpc";
import { readProjectSecrets, saveProjectSecrets } from "@/server/projects/project-secrets";
import { readProject } from "@/server/projects/read-project";
import { readRun } from "@/server/runs/read-run";
import { connectForge, disconnectForge } from "./connect-forge";
import { fileIssue } from "./file-issue";

const manage = procedure("manage-projects");
const project = z.object({ projectId: z.string() });
const token = z.string().trim().max(4_000).optional();

export const forgesRouter = router({
  status: manage.input(project).query(async ({ input: { projectId } }) => {
    const secrets = await readProjectSecrets(projectId, ["token", "runToken", "appKey", "webhookSecret"]);
    const watch = await prisma().forgeWatch.findUnique({ where: { projectId } });
    return {
      hasToken: Boolean(secrets.token ?? secrets.runToken),
      hasAppKey: Boolean(secrets.appKey),
      hasWebhookSecret: Boolean(secrets.webhookSecret),
      watch,
    };
  }),
  connect: manage
    .input(
      project.extend({
        forge: forgeChangeSchema,
        token,
        runToken: token,
        appKey: z.string().max(20_000).optional(),
        ...editFields(forgeChangeSchema),
      }),
    )
    .mutation(({ ctx: { actor }, input: { projectId, forge, shown, overwrite, ...secrets } }) =>
      connectForge({ actor, projectId, forge, secrets, shown, overwrite }),
    ),
  disconnect: manage.input(project).mutation(({ ctx: { actor }, input }) => disconnectForge({ actor, ...input })),
  /** Shown once; it replaces the one before. */
  makeWebhookSecret: manage.input(project).mutation(async ({ ctx: { actor }, input: { projectId } }) => {
    const { name } = await readProject(projectId);
    const secret = newToken().token;
    await saveProjectSecrets(projectId, { webhookSecret: secret });
    await recordAct({ actor, type: "webhook-secret.made", data: { name } });
    return { secret };
  }),
  fileIssue: procedure("file-brief")
    .input(project.extend({ number: z.int32().positive(), autoSign: z.boolean().optional() }))
    .mutation(({ ctx: { actor, role }, input }) => {
      if (input.autoSign) requireMaySign(role);
      return fileIssue({ actor, ...input });
    }),
  /** A run's places on the forge, and why it has not merged by itself. */
  run: procedure("view")
    .input(z.object({ runId: z.string() }))
    .query(async ({ input }) => {
      const run = await readRun(input.runId);
      const leftToPerson = run.status === "ready" && run.policy.autonomy.level === "lights-out";
      return {
        issue: run.forge.source,
        pull: run.forge.pull,
        waiting: holdOn(run)?.reason ?? null,
        notByPolicy: leftToPerson ? whyNotApproveByPolicy(run) : null,
      };
    }),
});
