import { createHash } from "node:crypto";
import { z } from "zod";
import { MillwrightError } from "@/server/core/errors";
import type { Run } from "@/server/core/run/state";
import { type PreviewApp, previewAppOf } from "@/server/core/settings/preview";
import { recordAct } from "@/server/platform/log/record-act";
import { cancelJob } from "@/server/platform/log/watch";
import { newId } from "@/server/platform/new-id";
import { awaitJob } from "@/server/platform/queue/await-job";
import { procedure, router } from "@/server/platform/trpc/trpc";
import { readRun } from "@/server/runs/read-run";
import { previewOrigin } from "./preview-address";
import { ENTRY_PATH, sealPass } from "./preview-pass";

const approve = procedure("approve");
const ofRun = z.object({ runId: z.string() });

function appOf({ signed, integration }: Run): (PreviewApp & { commit: string }) | null {
  const app = signed && previewAppOf(signed.settings);
  return app && integration && { ...app, commit: integration.head };
}

function requireApp(run: Run): PreviewApp & { commit: string } {
  const app = appOf(run);
  if (app) return app;
  throw new MillwrightError(
    "invalid",
    "This run has no app to preview. That takes a signed plan, and `preview` or a browser gate in millwright.yml.",
  );
}

/** Made from the run's id, so that access to one run opens no other's preview. */
function previewIdFor(runId: string, key: string): string {
  return createHash("sha256").update(`${runId} ${key}`).digest("hex").slice(0, 32);
}

/** A person has one preview of a run at a time. */
function slotOf(runId: string, actorId: string): string {
  return `preview:${runId}:${actorId}`;
}

export const previewsRouter = router({
  available: approve.input(ofRun).query(async ({ input }) => appOf(await readRun(input.runId)) !== null),
  start: approve.input(ofRun).mutation(async ({ ctx: { actor }, input: { runId } }) => {
    const { commit } = requireApp(await readRun(runId));
    const key = newId();
    const previewId = previewIdFor(runId, key);
    const [origin, slot] = [previewOrigin(previewId), slotOf(runId, actor.id)];
    await cancelJob(slot);
    const { endsAt } = await awaitJob("start-preview", { runId, commit, previewId, origin }, { id: slot });
    await recordAct({ actor, type: "preview.started", data: { runId, commit } });
    return { key, commit, endsAt };
  }),
  stop: approve.input(ofRun).mutation(({ ctx: { actor }, input }) => cancelJob(slotOf(input.runId, actor.id))),
  /** An address that lets the caller's browser in, for a minute. */
  link: approve.input(ofRun.extend({ key: z.string().max(100) })).query(async ({ ctx: { credential }, input }) => {
    if (credential.kind !== "login")
      throw new MillwrightError("invalid", "A preview is opened from the dashboard. Sign in there.");
    const run = await readRun(input.runId);
    const previewId = previewIdFor(run.id, input.key);
    const pass = { previewId, projectId: run.projectId, loginId: credential.id, path: requireApp(run).path };
    return `${previewOrigin(previewId)}${ENTRY_PATH}?${await sealPass("link", pass)}`;
  }),
});
