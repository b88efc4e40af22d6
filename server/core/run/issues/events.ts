import type { Validation } from "@/server/core/gates/validation";
import type { Actor } from "@/server/core/team/actor";
import type { Review } from "../findings/defect";
import type { FindingChange } from "../findings/events";
import type { Contract } from "../plan/contract";
import type { AttemptBase, Block, Checks, Failure } from "./state";

/** An issue's unmerged work is given up. With `revertsTo`, the number of an attempt that merged, it stays merged. */
export interface IssueDrop {
  issue: string;
  revertsTo: number | null;
  findings: FindingChange[];
}

export interface IssueEventData {
  "attempt.started": {
    issue: string;
    attemptBase: AttemptBase;
    feedback: string[];
    stronger: boolean;
    findings: FindingChange[];
  };
  "attempt.prepared": { issue: string; base: string; start: string; conflicts: string[] };
  /** The attempt's base could not be put together, so it never began. */
  "attempt.withdrawn": { issue: string };
  "attempt.checkpointed": { issue: string; commit: string };
  "attempt.submitted": { issue: string; commit: string; files: string[]; summary: string; output?: unknown };
  "attempt.given-up": { issue: string; commit: string; block: Block };
  "attempt.contract-passed": { issue: string };
  "attempt.carried": { issue: string; attemptBase: AttemptBase; base: string; commit: string };
  "attempt.checked": { issue: string; checks: Checks };
  "attempt.reviewed": { issue: string; criteria: Review["criteria"] };
  "attempt.failed": { issue: string; failure: Failure };
  "issue.added": { contract: Contract; upstream: string; feedback: string };
  "issue.accepted": { issue: string; findings: FindingChange[] };
  "issue.conflicted": { issue: string; files: string[] };
  "issue.blocked": { issue: string; block: Block };
  /** Where a person did it, the limits on attempts count afresh. */
  "issue.unblocked": { issue: string; by?: Actor };
  "issue.sent-back": { issue: string; text: string; mendedOn?: string; by: Actor };
  "issue.paused": { issue: string; paused: boolean; by: Actor };
  "issue.dropped": IssueDrop & { reason: string; by: Actor };
  "issue.granted": { issue: string; path: string; reason: string };
  "issue.messaged": { issue: string; text: string; by: Actor };
  "issue.commented": { issue: string; text: string; by: Actor };
  /** The issue's unmerged work was moved onto a rewritten default branch, for a person to check out. */
  "issue.work-carried": { issue: string; base: string; commit: string };
  "issue.tests-drafted": { issue: string; commit: string };
  "issue.tests-written": { issue: string; commit: string; paths: string[] };
  "validation.recorded": { validation: Validation; issue: string | null; attempt: number | null; train: number | null };
  "gate.rerun": { issue: string | null; gates: string[]; by: Actor };
  "host.refused": { host: string };
  "test.quarantined": { name: string; reason: string; by: Actor };
}
