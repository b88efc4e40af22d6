import { cacheHitRate } from "@/server/core/models/usage";
import { findBudget } from "@/server/core/run/budgets";
import { hostsToAllow } from "@/server/core/run/inbox/allow-host";
import { stoppedIssues } from "@/server/core/run/issues/dependencies";
import type { Failure, Issue } from "@/server/core/run/issues/state";
import { issuesInOrder } from "@/server/core/run/lookup";
import type { Run } from "@/server/core/run/state";
import { costOf } from "@/server/core/work/meter-state";
import type { Work } from "@/server/platform/db/generated/client";
import { prisma } from "@/server/platform/db/prisma";
import { runStream } from "@/server/platform/log/streams";
import { readRun } from "@/server/runs/read-run";
import type { IssueSummary, LiveRun, RunHead, RunStep } from "./live-run";
import { isOfWork, type PlacedValidation, readValidations } from "./read-validations";

const NOTE_LENGTH = 300;

/** The step of an attempt at which each kind of failure shows. */
const SHOWN_AT: Partial<Record<Failure["cause"], RunStep["kind"]>> = { contract: "code", review: "review" };

function redGates(red: { gate: string }[]): string | undefined {
  return red.length > 0 ? `Red: ${[...new Set(red.map(({ gate }) => gate))].join(", ")}` : undefined;
}

function failureOf(work: Work, run: Run, red: PlacedValidation[]): string | undefined {
  const { kind, key, status } = work;
  const attempt = run.issues[work.issueKey ?? ""]?.attempts[(work.attempt ?? 0) - 1];
  if (run.stuck[key]) return run.stuck[key].reason;
  if (status !== "done") return undefined;
  if (kind === "check" && attempt?.revision === 0) return redGates(attempt.checks?.red ?? []);
  if (kind === "check" || kind === "train") return redGates(red.filter((validation) => isOfWork(validation, work)));
  if (attempt?.failure && SHOWN_AT[attempt.failure.cause] === kind) return attempt.failure.text;
  return kind === "code" && attempt?.endedAt && !attempt.submission ? "The coder submitted nothing." : undefined;
}

/** The red gates that a run's state forgets: those of trains, and of attempts that were gated more than once. */
async function readForgottenRed(run: Run): Promise<PlacedValidation[]> {
  const regated = issuesInOrder(run).flatMap(({ contract, attempts }) =>
    attempts.filter(({ revision }) => revision > 0).map(({ number }) => ({ issueKey: contract.key, attempt: number })),
  );
  const validations = await readValidations({ runId: run.id, OR: [{ train: { not: null } }, ...regated] });
  return validations.filter(
    ({ purpose, failure }) => failure !== null && (purpose === "gate" || purpose === "held-out"),
  );
}

function stepOf(work: Work, failure: string | undefined): RunStep {
  const { id, key, attempt, thread, model, tokens, costUsd } = work;
  return {
    id,
    key,
    attempt,
    thread,
    model,
    tokens,
    costUsd,
    kind: work.kind as RunStep["kind"],
    issue: work.issueKey,
    status: failure ? "failed" : (work.status as RunStep["status"]),
    note: (failure ?? work.note)?.slice(0, NOTE_LENGTH) ?? null,
    requestedAt: work.requestedAt.getTime(),
    startedAt: work.startedAt?.getTime() ?? null,
    endedAt: work.endedAt?.getTime() ?? null,
  };
}

/** Tokens spent on dropped or stranded issues, on attempts that a conflict undid, and on overtaken reviews. */
function thrownAway(run: Run): number {
  const out = stoppedIssues(run);
  const wasted = ({ contract, block, spending, attempts }: Issue): number => {
    // A blocked issue can still be unblocked, with its work.
    if (out.has(contract.key) && !block) return spending.tokens;
    return attempts.reduce((sum, { failure, tokens }) => sum + (failure?.cause === "conflict" ? tokens : 0), 0);
  };
  return issuesInOrder(run).reduce((sum, issue) => sum + wasted(issue), run.meter.abandoned);
}

function summariseIssue(issue: Issue, index: number): IssueSummary {
  const { contract, status, block, paused, after, attempts, spending } = issue;
  const { key, title, kind, dependsOn } = contract;
  return {
    key,
    title,
    kind,
    index,
    dependsOn,
    after,
    status: block ? "blocked" : paused ? "paused" : status,
    attempts: attempts.length,
    tokens: spending.tokens,
    costUsd: costOf(spending),
  };
}

function summariseRun(run: Run): RunHead {
  const { id, projectId, title, branch, filedAt, filedBy, paused, status, meter, signed } = run;
  // One that a person has changed stays listed, so that it can be changed back.
  const keys = new Set([
    "run:tokens",
    "run:usd",
    ...Object.keys({ ...meter.alerts, ...meter.raised, ...meter.lowered }),
  ]);
  const budgets = run.survey ? [...keys].flatMap((key) => findBudget(run, key) ?? []) : [];
  return {
    id,
    projectId,
    title,
    branch,
    filedAt,
    filedBy,
    paused,
    status,
    endedAt: run.ended?.at ?? null,
    signed: signed !== null,
    refusedHosts: hostsToAllow(run),
    modelNote: run.modelNote,
    halted: run.halt !== null,
    tokens: meter.total.tokens,
    costUsd: costOf(meter.total),
    cacheHitRate: cacheHitRate(meter.usage),
    thrownAway: thrownAway(run),
    budgets: budgets.map(({ budget, name, unit, limit }) => ({ budget, name, unit, limit })),
    criticalPath: (signed && run.plans[signed.version - 1]?.analysis?.schedule.criticalPath) ?? [],
    needs: Object.values(run.inbox),
  };
}

export async function lastSeq(runId: string): Promise<number> {
  return (await prisma().stream.findUnique({ where: { id: runStream(runId) } }))?.seq ?? 0;
}

/** `seq` is read before this is called, so that the state is never older than it says. */
export async function readLiveRun({ runId, seq }: { runId: string; seq: number }): Promise<LiveRun> {
  const [run, works] = await Promise.all([readRun(runId), prisma().work.findMany({ where: { runId } })]);
  const red = await readForgottenRed(run);
  return {
    seq,
    head: summariseRun(run),
    issues: Object.fromEntries(
      issuesInOrder(run).map((issue, index) => [issue.contract.key, summariseIssue(issue, index)]),
    ),
    steps: Object.fromEntries(works.map((work) => [work.id, stepOf(work, failureOf(work, run, red))])),
  };
}
