import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { describeCause } from "@/server/core/check/cause";
import { findCause } from "@/server/core/check/find-cause";
import { MillwrightError } from "@/server/core/errors";
import { must } from "@/server/core/run/lookup";
import { targetTips } from "@/server/core/run/shipping/upstream";
import { PREVIEW_MS, previewAppOf } from "@/server/core/settings/preview";
import { loadRun } from "@/server/platform/log/load-run";
import { hide } from "@/server/platform/log/redact";
import { runStream } from "@/server/platform/log/streams";
import { acceptConnections } from "@/server/previews/tunnel";
import { projectEnvironment } from "@/workers/jobs/context/project-environment";
import { projectRepository } from "@/workers/jobs/context/project-repository";
import { runObstacle } from "@/workers/jobs/context/reach-project";
import { defineJob } from "@/workers/runtime/define-job";
import { openWorkspace } from "@/workers/sandbox/workspace/open-workspace";
import type { Workspace } from "@/workers/sandbox/workspace/workspace";

const MAX_PREVIEWS = 4;
const held = new Set<AbortSignal>();

const payload = z.object({ runId: z.string(), commit: z.string(), previewId: z.string(), origin: z.string() });

type PreviewRequest = z.infer<typeof payload>;
type RunningApp = Workspace & { port: number };

/** The app is the workspace's last service. */
async function openApp({ runId, commit, origin }: PreviewRequest, signal: AbortSignal): Promise<RunningApp> {
  const loaded = await loadRun(runId);
  const { projectId, signed, survey } = loaded;
  const { settings } = must(signed, "signed plan");
  const { run, port, image } = must(previewAppOf(settings), "app");
  const { base } = must(survey, "survey");
  const services = [...settings.services, { name: "preview", run, port, env: { PREVIEW_URL: origin } }];
  const workspace = await openWorkspace({
    ...(await projectEnvironment(projectId)),
    repository: await projectRepository(projectId, [base, commit]),
    commit,
    sharedCommit: base,
    targetTips: targetTips(loaded),
    settings: { ...settings, services },
    image,
    signal,
    access: "write",
  });
  return { ...workspace, port };
}

async function hold(request: PreviewRequest, signal: AbortSignal, onReady: () => void): Promise<void> {
  if ([...held].filter((other) => !other.aborted).length >= MAX_PREVIEWS)
    throw new MillwrightError("too-many", `${MAX_PREVIEWS} previews are running. Stop one, or wait until it ends.`);
  held.add(signal);
  let app: RunningApp | undefined;
  try {
    app = await openApp(request, signal);
    const { setupFailure, connect, port } = app;
    if (setupFailure) {
      const cause = findCause(await hide(setupFailure.output, runStream(request.runId)));
      throw new MillwrightError("invalid", `The app did not start.\n${cause ? describeCause(cause) : ""}`);
    }
    const stopAccepting = acceptConnections(request.previewId, () => connect(port));
    onReady();
    await sleep(PREVIEW_MS, undefined, { signal }).finally(stopAccepting);
  } finally {
    held.delete(signal);
    await app?.close();
  }
}

/** Answers once the app listens. The preview goes on after that, until it is stopped or its time is up. */
export const startPreview = defineJob({
  payload,
  obstacle: runObstacle,
  run: (request, { signal, keepRunning }): Promise<{ endsAt: number }> =>
    new Promise((resolve, reject) => {
      keepRunning(hold(request, signal, () => resolve({ endsAt: Date.now() + PREVIEW_MS })).catch(reject));
    }),
});
