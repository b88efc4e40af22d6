import type { Validation } from "@/server/core/gates/validation";
import type { Actor, Remark } from "@/server/core/team/actor";
import { noSpending } from "@/server/core/work/meter-state";
import { taskKey } from "@/server/core/work/state";
import { dropAmendments, recordAmendment } from "../amendments/evolve";
import type { Amendment } from "../amendments/state";
import { changeFindings } from "../findings/evolve";
import type { FindingChange } from "../findings/state";
import { issueAt, lastAttempt } from "../lookup";
import type { Contract } from "../plan/contract";
import type { Reducers, Run } from "../state";
import type { AdviserNote, Block, Issue } from "./state";

/** An issue's unmerged work is given up. With `revertsTo`, the number of an attempt that merged, it stays merged. */
export interface IssueDrop {
  issue: string;
  revertsTo: number | null;
  findings: FindingChange[];
}

export interface IssueEventData {
  "issue.added": { contract: Contract; upstream: string; feedback: string };
  /** An issue for work that a person asked for. */
  "issue.opened": { contract: Contract; after: string[] };
  "issue.accepted": { issue: string; findings: FindingChange[] };
  "issue.conflicted": { issue: string; files: string[] };
  "issue.blocked": { issue: string; block: Block };
  /** Where a person did it, the limits on attempts count afresh. */
  "issue.unblocked": { issue: string; by?: Actor };
  /** `text` is what the coder is told, and `amendments` are the parts of it that change the job. */
  "issue.sent-back": {
    issue: string;
    text: string;
    amendments?: Pick<Amendment, "kind" | "text">[];
    mendedOn?: string;
    by: Actor;
  };
  "issue.paused": { issue: string; paused: boolean; by: Actor };
  "issue.dropped": IssueDrop & { reason: string; by: Actor };
  "issue.granted": { issue: string; path: string; reason: string };
  "issue.messaged": { issue: string; text: string; by: Actor };
  "issue.commented": { issue: string; text: string; by: Actor };
  /** The issue's unmerged work was moved onto a rewritten default branch, for a person to check out. */
  "issue.work-carried": { issue: string; base: string; commit: string };
  "issue.tests-drafted": { issue: string; commit: string };
  "issue.tests-written": { issue: string; commit: string; paths: string[]; heard: number };
  "issue.tests-outdated": { issue: string };
  "notes.written": { issue: string; note: AdviserNote };
  "validation.recorded": { validation: Validation; issue: string | null; attempt: number | null; train: number | null };
  "gate.rerun": { issue: string | null; gates: string[]; by: Actor };
  "host.refused": { host: string };
  "test.quarantined": { name: string; reason: string; by: Actor };
}

export function newIssue(contract: Contract): Issue {
  return {
    contract,
    status: "waiting",
    after: [],
    chain: 1,
    granted: [],
    attempts: [],
    limitsFrom: 0,
    candidate: null,
    kept: null,
    pending: [],
    mendedOn: null,
    findings: [],
    block: null,
    paused: false,
    heldOutDraft: null,
    heldOut: null,
    upstream: null,
    dropped: null,
    comments: [],
    spending: noSpending(),
  };
}

/** A retry gives the tester's conversation a new prompt. */
export function askTesterAgain(run: Run, key: string): void {
  const tester = taskKey({ kind: "write-tests", issue: key });
  run.retries[tester] = (run.retries[tester] ?? 0) + 1;
  issueAt(run, key).heldOut = null;
}

/** What the run would ship has changed: by this issue's work or, with null, in some other way. */
export function nextGeneration(run: Run, key: string | null): void {
  run.generation += 1;
  if (key === null) run.changedSinceReview = null;
  else if (!run.changedSinceReview?.includes(key)) run.changedSinceReview?.push(key);
}

/** Without `why`, the factory dropped an issue that it had added itself. */
export function recordDrop(run: Run, { issue: key, revertsTo, findings }: IssueDrop, why?: Remark): void {
  const issue = issueAt(run, key);
  const submission = issue.attempts.find(({ number }) => number === revertsTo)?.submission;
  changeFindings(run, findings);
  issue.status = revertsTo ? "merged" : "dropped";
  issue.candidate = revertsTo && submission ? { ...submission, attempt: revertsTo, merged: true } : null;
  issue.block = null;
  issue.paused = false;
  issue.pending = [];
  issue.mendedOn = null;
  if (revertsTo) {
    issue.kept = null;
    for (const attempt of issue.attempts.slice(revertsTo)) attempt.isDropped = true;
  }
  if (why) {
    issue.dropped ??= { ...why };
    dropAmendments(run, key, why);
  }
  nextGeneration(run, key);
}

export const issueReducers: Reducers<IssueEventData> = {
  "issue.added": (run, { contract, upstream, feedback }) => {
    run.issues[contract.key] = { ...newIssue(contract), upstream, pending: [feedback] };
    run.order.push(contract.key);
    run.upstream = null;
    run.approvals = [];
  },
  "issue.opened": (run, { contract, after }) => {
    run.issues[contract.key] = { ...newIssue(contract), after, isUnplanned: true };
    run.order.push(contract.key);
  },
  "issue.accepted": (run, { issue: key, findings }, at) => {
    const issue = issueAt(run, key);
    issue.status = "accepted";
    lastAttempt(issue).endedAt = at;
    lastAttempt(issue).fixed = findings.flatMap(({ id, status }) => (status === "fixed" ? id : []));
    changeFindings(run, findings);
  },
  "issue.conflicted": (run, { issue: key }) => {
    issueAt(run, key).candidate = null;
  },
  "issue.blocked": (run, { issue, block }) => {
    issueAt(run, issue).block = block;
  },
  "issue.unblocked": (run, { issue: key, by }) => {
    const issue = issueAt(run, key);
    issue.block = null;
    if (by) issue.limitsFrom = issue.attempts.length;
  },
  "issue.sent-back": (run, { issue: key, text, amendments = [], mendedOn, by }, at) => {
    const issue = issueAt(run, key);
    for (const said of amendments) recordAmendment(run, { ...said, issue: key, by, at });
    issue.pending.push(text);
    issue.mendedOn = mendedOn ?? null;
    run.approvals = [];
  },
  "issue.paused": (run, { issue, paused }) => {
    issueAt(run, issue).paused = paused;
  },
  "issue.dropped": (run, { reason: text, by, ...drop }, at) => recordDrop(run, drop, { by, text, at }),
  "issue.granted": (run, { issue, path }) => {
    issueAt(run, issue).granted.push(path);
  },
  "issue.messaged": (run, { issue, text, by }, at) => {
    recordAmendment(run, { kind: "message", issue, by, text, at });
  },
  "issue.commented": (run, { issue, text, by }, at) => {
    issueAt(run, issue).comments.push({ by, text, at });
  },
  "issue.work-carried": (run, { issue, ...kept }) => {
    issueAt(run, issue).kept = kept;
  },
  "issue.tests-drafted": (run, { issue, commit }) => {
    issueAt(run, issue).heldOutDraft = commit;
  },
  "issue.tests-written": (run, { issue, ...heldOut }) => {
    issueAt(run, issue).heldOut = heldOut;
  },
  "issue.tests-outdated": (run, { issue }) => askTesterAgain(run, issue),
  "notes.written": (run, { issue: key, note }) => {
    const issue = issueAt(run, key);
    issue.notes = [...(issue.notes ?? []).filter(({ role }) => role !== note.role), note];
  },
  "validation.recorded": (run) => {
    run.validationCount += 1;
  },
  "gate.rerun": (run, { issue: key, gates }) => {
    if (key === null) {
      run.rerunGates = gates;
      return;
    }
    const issue = issueAt(run, key);
    const attempt = lastAttempt(issue);
    attempt.revision += 1;
    attempt.freshGates = gates;
    attempt.checks = null;
    attempt.failure = null;
    attempt.endedAt = null;
    issue.status = "judging";
  },
  "test.quarantined": (run, { name, reason, by }, at) => {
    run.quarantined = { ...run.quarantined, [name]: { by, text: reason, at } };
  },
  "host.refused": (run, { host }) => {
    run.refusedHosts.push(host);
  },
};
