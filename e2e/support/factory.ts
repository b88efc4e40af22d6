import { afterEach, beforeAll } from "vitest";
import { byRole } from "@/demo/scripted-model/by-role";
import type { Script, ScriptedRequest } from "@/demo/scripted-model/script";
import { startScriptedModel } from "@/demo/scripted-model/start-scripted-model";
import { rootRouter } from "@/server/api/root-router";
import type { LoggedRunEvent } from "@/server/core/run/events";
import { type Outcome, outcomeOf } from "@/server/core/run/outcome";
import type { Run } from "@/server/core/run/state";
import { loadRun } from "@/server/platform/log/load-run";
import { readEvents } from "@/server/platform/log/read-events";
import { runStream } from "@/server/platform/log/streams";
import { waitFor } from "@/server/platform/log/wait-for";
import { localContext } from "@/server/platform/trpc/context";
import { startWorker } from "@/workers/start-worker";
import { useDatabase } from "./database";
import { git } from "./git-fixture";

export const api = rootRouter.createCaller(localContext());

interface Brief {
  repo: string;
  /** Replies by role. Reviewers approve and the verifier confirms, unless these say otherwise. */
  roles: Parameters<typeof byRole>[0];
  brief?: string;
  autoSign?: boolean;
  settings?: object;
}

export interface TestRun {
  runId: string;
  projectId: string;
  state(): Promise<Run>;
  events(): Promise<LoggedRunEvent[]>;
  until(check: (run: Run) => unknown): Promise<Run>;
  /** Waits until the factory has done all that it can. */
  settled(): Promise<Outcome>;
  /** What the model was sent for this run. */
  requests(role?: string, issue?: string): ScriptedRequest[];
  /** A file on the integration branch, in the user's repository. */
  show(path: string): Promise<string>;
}

interface Factory {
  model(): Awaited<ReturnType<typeof startScriptedModel>>;
  /** Sets the replies for runs that the test starts in another way. */
  play(roles: Brief["roles"]): void;
  start(brief: Brief): Promise<TestRun>;
  /** Starts a run and waits until it has settled. */
  run(brief: Brief): Promise<TestRun & { outcome: Outcome }>;
}

/** A database, a worker in this process and a scripted model, for a file whose tests run one after another. */
export function useFactory(duty?: Parameters<typeof startWorker>[0]): Factory {
  useDatabase();
  let model: Awaited<ReturnType<typeof startScriptedModel>>;
  let script: Script = byRole({});
  const started: string[] = [];

  beforeAll(async () => {
    model = await startScriptedModel((request) => script(request));
    Object.assign(process.env, model.env(), { MILLWRIGHT_GATE_SLOTS: "8" });
    const worker = await startWorker(duty);
    return async () => {
      await model.close();
      await worker.stop();
    };
  });

  afterEach(async () => {
    for (const runId of started.splice(0)) await api.runs.cancel({ runId }).catch(() => undefined);
  });

  async function start({ repo, roles, brief = "Build it.", autoSign = true, settings }: Brief): Promise<TestRun> {
    script = byRole(roles);
    const first = model.requests.length;
    const { projectId } = await api.projects.add({ origin: repo, forRun: true });
    if (settings) await api.projects.update({ projectId, settings });
    const { runId } = await api.briefs.file({ projectId, brief, autoSign });
    started.push(runId);
    const stream = runStream(runId);
    const until = (check: (run: Run) => unknown): Promise<Run> =>
      waitFor({ stream }, async () => {
        const run = await loadRun(runId);
        return check(run) ? run : undefined;
      });
    return {
      runId,
      projectId,
      until,
      state: () => loadRun(runId),
      events: async () => (await readEvents({ stream, after: 0, limit: 100_000 })) as LoggedRunEvent[],
      settled: async () => outcomeOf(await until(outcomeOf)) as Outcome,
      requests: (role, issue) =>
        model.requests.slice(first).filter((each) => (!role || each.role === role) && (!issue || each.issue === issue)),
      show: async (path) => git(repo, "show", `${(await loadRun(runId)).branch}:${path}`),
    };
  }

  return {
    model: () => model,
    play(roles) {
      script = byRole(roles);
    },
    start,
    async run(brief) {
      const run = await start(brief);
      return { ...run, outcome: await run.settled() };
    },
  };
}
