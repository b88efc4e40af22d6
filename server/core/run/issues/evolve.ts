import type { Validation } from "@/server/core/gates/validation";
import type { Actor } from "@/server/core/team/actor";
import { noSpending } from "@/server/core/work/meter-state";
import { changeFindings, type FindingChange } from "../findings/evolve";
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
    messages: [],
    comments: [],
    spending: noSpending(),
  };
}

export function recordDrop(run: Run, { issue: key, revertsTo, findings }: IssueDrop): void {
  const issue = issueAt(run, key);
  const submission = issue.attempts.find(({ number }) => number === revertsTo)?.submission;
  changeFindings(run, findings);
  issue.status = revertsTo ? "merged" : "dropped";
  issue.candidate = revertsTo && submission ? { ...submission, attempt: revertsTo, merged: true } : null;
  issue.block = null;
  issue.paused = false;
  issue.pending = [];
  issue.mendedOn = null;
  if (revertsTo) issue.kept = null;
  run.generation += 1;
}

export const issueReducers: Reducers<IssueEventData> = {
  "issue.added": (run, { contract, upstream, feedback }) => {
    run.issues[contract.key] = { ...newIssue(contract), upstream, pending: [feedback] };
    run.order.push(contract.key);
    run.upstream = null;
    run.approvals = [];
  },
  "issue.accepted": (run, { issue: key, findings }, at) => {
    const issue = issueAt(run, key);
    issue.status = "accepted";
    lastAttempt(issue).endedAt = at;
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
  "issue.sent-back": (run, { issue: key, text, mendedOn }) => {
    const issue = issueAt(run, key);
    issue.pending.push(text);
    issue.mendedOn = mendedOn ?? null;
    run.approvals = [];
  },
  "issue.paused": (run, { issue, paused }) => {
    issueAt(run, issue).paused = paused;
  },
  "issue.dropped": recordDrop,
  "issue.granted": (run, { issue, path }) => {
    issueAt(run, issue).granted.push(path);
  },
  "issue.messaged": (run, { issue, text, by }, at) => {
    issueAt(run, issue).messages.push({ by, text, at });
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
