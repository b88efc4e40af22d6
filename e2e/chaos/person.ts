import { setTimeout as sleep } from "node:timers/promises";
import type { Client } from "@/cli/runs/client";
import type { LoggedEvent } from "@/server/platform/log/streams";
import { briefRepo } from "./brief";
import { keepTrying } from "./keep-trying";

const LOOK_MS = 700;
const FOR_A_PERSON = ["question", "blocked", "finding", "waivers", "budget", "halted"];

export interface FollowedRun {
  runId: string;
  repo: string;
  /** The log as the API gave it out, while it grew. */
  seen: LoggedEvent[];
  /** Acts that the API said were done. */
  acknowledged: { type: string; text?: string }[];
  /** It has merged, or waits for something that no undisturbed run asks of a person. */
  over: boolean;
}

export interface Person {
  runs: Map<string, FollowedRun>;
  /** Keeps `atOnce` runs going while `wanted`, and resolves when all are over. */
  work(atOnce: number, wanted: () => boolean): Promise<void>;
}

/** Files briefs, signs, comments and approves through the API. Nothing here retries, resumes or unblocks a run. */
export function createPerson(api: Client, signal: AbortSignal): Person {
  const runs = new Map<string, FollowedRun>();
  const repos = new Map<string, string>();
  let briefs = 0;

  async function look(run: FollowedRun): Promise<void> {
    const { runId, seen, acknowledged } = run;
    const { status, head, needs } = await api.runs.standing.query({ runId }, { signal });
    seen.push(...((await api.runs.events.query({ runId, after: seen.at(-1)?.seq ?? 0 }, { signal })) as LoggedEvent[]));
    if (needs.some(({ kind }) => kind === "sign")) {
      await api.plans.sign.mutate({ runId, version: 1 }, { signal });
      acknowledged.push({ type: "plan.signed" });
    } else if (head && needs.some(({ kind }) => kind === "merge")) {
      await api.runs.approve.mutate({ runId, commit: head }, { signal });
      acknowledged.push({ type: "run.approved" });
    } else if (status === "building") {
      const text = `Remark ${acknowledged.length}, at event ${seen.length}.`;
      await api.issues.comment.mutate({ runId, issue: "root", text }, { signal });
      acknowledged.push({ type: "issue.commented", text });
    } else run.over = status === "merged" || needs.some(({ kind }) => FOR_A_PERSON.includes(kind));
  }

  function follow(runId: string, projectId: string): FollowedRun {
    const known = runs.get(runId);
    if (known) return known;
    const run = { runId, repo: String(repos.get(projectId)), seen: [], acknowledged: [], over: false };
    runs.set(runId, run);
    keepTrying(signal, async () => {
      await sleep(LOOK_MS);
      await look(run);
      return run.over;
    }).catch(() => undefined);
    return run;
  }

  async function file(): Promise<void> {
    const repo = await briefRepo();
    const { projectId } = await api.projects.add.mutate({ origin: repo }, { signal });
    repos.set(projectId, repo);
    const { runId } = await api.briefs.file.mutate({ projectId, brief: `Build Brief-${++briefs}.` }, { signal });
    follow(runId, projectId).acknowledged.push({ type: "run.filed" });
  }

  async function work(atOnce: number, wanted: () => boolean): Promise<void> {
    let filing = 0;
    await keepTrying(signal, async () => {
      await sleep(LOOK_MS);
      const wasFiling = filing;
      // A brief may have been filed although its answer never came.
      const { items } = await api.views.runs.query({ limit: 2_000 }, { signal });
      for (const { id, projectId } of items) follow(id, projectId);
      const going = [...runs.values()].filter(({ over }) => !over).length + wasFiling;
      if (going >= atOnce || !wanted()) return going === 0;
      filing += 1;
      void Promise.allSettled([file()]).then(() => filing--);
      return false;
    });
  }

  return { runs, work };
}
