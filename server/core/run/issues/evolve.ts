import { noSpending } from "@/server/core/work/meter-state";
import type { Reducers, TypesOf } from "../events";
import { changeFindings } from "../findings/evolve";
import { issueAt, lastAttempt } from "../lookup";
import type { Contract } from "../plan/contract";
import type { Run } from "../state";
import type { IssueDrop } from "./events";
import type { Issue } from "./state";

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

export const issueReducers: Reducers<TypesOf<"issue" | "gate" | "test" | "host" | "validation">> = {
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
