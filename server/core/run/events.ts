import type { Turn } from "@/server/core/agents/turn";
import type { Validation } from "@/server/core/gates/validation";
import type { TokenUsage } from "@/server/core/models/usage";
import type { ProjectSettings } from "@/server/core/settings/project-settings";
import type { RepoSettings } from "@/server/core/settings/repo-settings";
import type { Actor } from "@/server/core/team/actor";
import type { BudgetAlert, Reservation } from "@/server/core/work/meter-state";
import type { ChatEventData } from "../chat/chat";
import type { Readiness } from "../readiness/readiness";
import type { Defect, Review, Triage } from "./findings/defect";
import type { Finding, FindingStatus, Vote } from "./findings/state";
import type { AttemptBase, Block, Checks, Failure, IssueCommit } from "./issues/state";
import type { LibraryEventData } from "./library-state";
import type { Contract, PlanDraft } from "./plan/contract";
import type { Baseline, Schedule, Survey } from "./plan/state";
import type { ForgeEventData } from "./shipping/forge-state";
import type { Need, Run, RunStatus, Work } from "./state";
import type { Task } from "./task";
import type { Train } from "./train/state";

type Empty = Record<never, never>;

/** Each type of event in a run's log, with its data. `by` marks a person's act. */
export interface RunEventData extends ForgeEventData, LibraryEventData, ChatEventData {
  "run.filed": {
    id: string;
    projectId: string;
    title: string;
    brief: string;
    branch: string;
    policy: ProjectSettings;
    autoSign: boolean;
    trial?: Run["trial"];
    aside?: Run["aside"];
    by: Actor;
  };
  "run.surveyed": Survey;
  "run.triaged": Triage;
  /** `overrule` goes on to the plan without asking the triager again. */
  "run.answered": { answer: string; overrule: boolean; by: Actor };
  "run.paused": { by: Actor };
  "run.resumed": { by: Actor };
  "run.cancelled": { by: Actor };
  "run.halted": { reason: string };
  "run.status": { status: RunStatus };
  "run.policy": { policy: ProjectSettings; by: Actor };
  "run.approved": { commit: string; by: Actor };
  "run.merge-left": { reason: string; command: string };
  "run.merged": { commit: string };

  "readiness.checked": Readiness;
  /** The signature or approval that follows is the policy's. */
  "autonomy.applied": { act: "sign" | "approve"; autonomy: ProjectSettings["autonomy"] };

  "base.checked": { version: number; baseline: Baseline };
  "plan.requested": { feedback: string[]; revisions: number; by?: Actor };
  "plan.proposed": { draft: PlanDraft; by?: Actor };
  "plan.analysed": { version: number; schedule: Schedule; warnings: string[] };
  "plan.reviewed": { version: number; findings: Defect[] };
  "plan.discarded": { by: Actor };
  "plan.signed": { version: number; settings: RepoSettings; baseline: Baseline; by: Actor };

  "attempt.started": { issue: string; footing: AttemptBase; feedback: string[]; stronger: boolean };
  "attempt.prepared": { issue: string; base: string; start: string; conflicts: string[] };
  /** Its base could not be put together, so it never began. */
  "attempt.withdrawn": { issue: string };
  "attempt.checkpointed": { issue: string; commit: string };
  "attempt.submitted": { issue: string; commit: string; files: string[]; summary: string; output?: unknown };
  "attempt.given-up": { issue: string; commit: string; block: Block };
  "attempt.offered": { issue: string };
  "attempt.carried": { issue: string; footing: AttemptBase; base: string; commit: string };
  "attempt.checked": { issue: string; checks: Checks };
  "attempt.reviewed": { issue: string; criteria: Review["criteria"] };
  "attempt.failed": { issue: string; failure: Failure };

  "issue.added": { contract: Contract; upstream: string; feedback: string };
  "issue.accepted": { issue: string };
  "issue.conflicted": { issue: string; files: string[] };
  "issue.blocked": { issue: string; block: Block };
  "issue.unblocked": { issue: string; by?: Actor };
  "issue.sent-back": { issue: string; text: string; mendedOn?: string; by: Actor };
  "issue.paused": { issue: string; paused: boolean; by: Actor };
  "issue.dropped": { issue: string; reason: string; by: Actor };
  "issue.granted": { issue: string; path: string; reason: string };
  "issue.messaged": { issue: string; text: string; by: Actor };
  "issue.commented": { issue: string; text: string; by: Actor };
  /** Its unmerged work was moved onto a rewritten default branch, for a person to check out. */
  "issue.work-carried": { issue: string; base: string; commit: string };
  "issue.tests-drafted": { issue: string; commit: string };
  "issue.tests-written": { issue: string; commit: string; paths: string[] };

  "validation.recorded": { validation: Validation; issue: string | null; attempt: number | null; train: number | null };
  "gate.rerun": { issue: string | null; gates: string[]; by: Actor };
  "test.quarantined": { name: string; reason: string; by: Actor };
  "host.refused": { host: string };

  "finding.raised": { finding: Omit<Finding, "at"> };
  "finding.voted": { id: string; judge: string | null; verdict: NonNullable<Vote["verdict"]>; evidence: string };
  "finding.decided": { id: string; status: FindingStatus; issue: string | null; by?: Actor };
  "finding.ruled": { id: string; status: "waived" | "dismissed"; reason: string; commit: string; by: Actor };
  "finding.revoked": { id: string; by: Actor };

  "train.started": Omit<Train, "composed" | "result">;
  "train.composed": { commit: string; relocked: boolean };
  "train.tested": NonNullable<Train["result"]>;
  "train.abandoned": { suspects: IssueCommit[] };
  "train.landed": { commit: string; issues: string[] };
  "last-review.started": { generation: number; base: string; commit: string };
  "last-review.finished": Empty;
  "branch.published": { commit: string };
  "branch.measured": NonNullable<Run["size"]>;
  "upstream.moved": { commit: string };
  /** The default branch, now at `commit`, has lost history that the run had taken in. The run goes on as `branch`. */
  "upstream.rewritten": { commit: string; branch: string };
  "upstream.renamed": { branch: string };
  /** The default branch is gone, and nothing shows that it was renamed. A retry goes on with `successor`. */
  "upstream.deleted": { successor: string | null };

  "work.requested": { id: string; task: Task; priority: number };
  "work.started": { key: string; token: string; worker: string };
  "work.delayed": { key: string; reason: string; until: number; fault: boolean };
  "work.stuck": { key: string; reason: string; issue: string | null };
  /** Stuck work that is no longer wanted. */
  "work.forgotten": { key: string };
  "work.retried": { key: string; by: Actor };
  "work.ended": { key: string; outcome: "done" | "stopped"; work: Work };

  "model.reserved": Omit<Reservation, "at">;
  "model.settled": { reservation: Reservation; usage: TokenUsage; usd: number | null; estimated: boolean };
  "budget.alerted": BudgetAlert;
  /** The month has turned, or a model's price may be known now. The meter alerts again if it has cause. */
  "budget.cleared": { budget: string };
  /** This run's own limit, at or above the one in its settings. */
  "budget.raised": { budget: string; limit: number; by: Actor };
  /** This run's own limit, below the one in its settings. */
  "budget.lowered": { budget: string; limit: number; by: Actor };

  "inbox.opened": Need;
  "inbox.closed": { key: string };
  "inbox.assigned": { key: string; assignee: Actor | null; by: Actor };

  /** A secret was taken out of earlier events, so a state that was folded from them must be folded again. */
  "text.purged": Empty;

  /** Changes no state, and is never read to decide. */
  turn: { thread: string; work: string; turn: Turn; agent?: string };
}

export type RunEventType = keyof RunEventData;
export type RunEvent<Type extends RunEventType = RunEventType> = {
  [T in Type]: { type: T; data: RunEventData[T] };
}[Type];
export type LoggedRunEvent = RunEvent & { seq: number; at: number };

/** Changes a run in place. `evolve` hands these a draft, so callers see only new states. */
export type Reducers<Type extends RunEventType> = {
  [T in Type]: (run: Run, data: RunEventData[T], at: number) => void;
};
export type TypesOf<Prefix extends string> = Extract<RunEventType, `${Prefix}.${string}`>;

export function event<Type extends RunEventType>(type: Type, data: RunEventData[Type]): RunEvent {
  return { type, data } as RunEvent;
}
