import { issuesInOrder } from "@/server/core/run/lookup";
import type { Attempt, Failure, Run } from "@/server/core/run/state";
import type { Work } from "@/server/platform/db/generated/client";
import { prisma } from "@/server/platform/db/prisma";
import { runStream } from "@/server/platform/log/streams";
import { readRun } from "@/server/runs/read-run";
import type { LiveRun, Step } from "./live-run";
import { type PlacedValidation, readValidations } from "./read-validations";
import { summariseIssue, summariseRun } from "./summarise-run";

const NOTE_LENGTH = 300;

/** The step of an attempt at which each kind of failure shows. */
const SHOWN_AT: Partial<Record<Failure["cause"], Step["kind"]>> = { contract: "code", review: "review" };

function attemptFailure({ kind, key }: Work, attempt: Attempt): string | undefined {
  const { failure, checks, revision, submission, endedAt } = attempt;
  if (failure && SHOWN_AT[failure.cause] === kind) return failure.text;
  if (kind === "code" && endedAt && !submission) return "The coder submitted nothing.";
  if (kind !== "check" || !key.endsWith(`:${revision}`) || !checks?.red.length) return undefined;
  return `Red: ${checks.red.map(({ gate }) => gate).join(", ")}`;
}

function failureOf(work: Work, run: Run, onTrains: PlacedValidation[]): string | undefined {
  const attempt = run.issues[work.issueKey ?? ""]?.attempts[(work.attempt ?? 0) - 1];
  if (run.stuck[work.key]) return run.stuck[work.key]?.reason;
  if (work.status !== "done") return undefined;
  if (attempt) return attemptFailure(work, attempt);
  const red = onTrains.filter(({ train, failure }) => failure !== null && work.key === `train:${train}`);
  return red.length > 0 ? `Red: ${red.map(({ gate }) => gate).join(", ")}` : undefined;
}

function stepOf(work: Work, failure: string | undefined): Step {
  const { id, key, attempt, thread, model, tokens, costUsd } = work;
  return {
    ...{ id, key, attempt, thread, model, tokens, costUsd },
    kind: work.kind as Step["kind"],
    issue: work.issueKey,
    status: failure ? "failed" : (work.status as Step["status"]),
    note: (failure ?? work.note)?.slice(0, NOTE_LENGTH) ?? null,
    requestedAt: work.requestedAt.getTime(),
    startedAt: work.startedAt?.getTime() ?? null,
    endedAt: work.endedAt?.getTime() ?? null,
  };
}

export async function lastSeq(runId: string): Promise<number> {
  return (await prisma().stream.findUnique({ where: { id: runStream(runId) } }))?.seq ?? 0;
}

/** `seq` is read before this is called, so that the state is never older than it says. */
export async function readLiveRun({ runId, seq }: { runId: string; seq: number }): Promise<LiveRun> {
  const [run, works, onTrains] = await Promise.all([
    readRun(runId),
    prisma().work.findMany({ where: { runId } }),
    readValidations({ runId, train: { not: null } }),
  ]);
  return {
    seq,
    head: summariseRun(run),
    issues: Object.fromEntries(
      issuesInOrder(run).map((issue, index) => [issue.contract.key, summariseIssue(issue, index)]),
    ),
    steps: Object.fromEntries(works.map((work) => [work.id, stepOf(work, failureOf(work, run, onTrains))])),
  };
}
