import type { Reducers, TypesOf } from "@/server/core/run/events";
import { findingsOf, issueAt, lastAttempt, noSpending } from "@/server/core/run/lookup";
import type { Contract } from "@/server/core/run/plan/contract";
import type { Run } from "@/server/core/run/state";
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

/** Gives up the issue's unmerged work. What it merged earlier stays, and so do the findings against that. */
export function dropIssue(run: Run, issue: Issue): void {
  const shipped = issue.attempts.findLast((attempt) => attempt.merged);
  const shippedCommits = new Set(issue.attempts.filter((a) => a.merged).map((a) => a.submission?.commit));
  for (const finding of findingsOf(run, issue)) {
    if (!["unverified", "open", "disputed", "sent-back"].includes(finding.status)) continue;
    const onDroppedCode = finding.raisedOn === issue.contract.key && !shippedCommits.has(finding.commit);
    if (finding.issue !== issue.contract.key) continue;
    if (onDroppedCode || (!shipped && finding.raisedOn === null)) finding.status = "superseded";
    else if (finding.status !== "unverified") Object.assign(finding, { status: "open", issue: null });
  }
  issue.status = shipped ? "merged" : "dropped";
  issue.candidate = shipped?.submission ? { ...shipped.submission, attempt: shipped.number, merged: true } : null;
  Object.assign(issue, { block: null, paused: false, pending: [], mendedOn: null, kept: shipped ? null : issue.kept });
  run.generation += 1;
}

export const issueReducers: Reducers<TypesOf<"issue" | "gate" | "test" | "host" | "validation">> = {
  "issue.added": (run, { contract, upstream, feedback }) => {
    run.issues[contract.key] = { ...newIssue(contract), upstream, pending: [feedback] };
    run.order.push(contract.key);
    run.upstream = null;
    run.approvals = [];
  },
  "issue.accepted": (run, { issue: key }, at) => {
    const issue = issueAt(run, key);
    issue.status = "accepted";
    lastAttempt(issue).endedAt = at;
    for (const finding of findingsOf(run, issue)) {
      if (finding.issue !== key || finding.status !== "sent-back") continue;
      // The checks compare an attempt with its base, so they cannot see again what has merged. A person must.
      const hasMerged = issue.attempts.some(
        ({ merged, submission }) => merged && submission?.commit === finding.commit,
      );
      finding.status = finding.source === "checks" && hasMerged ? "open" : "fixed";
    }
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
  "issue.dropped": (run, { issue }) => dropIssue(run, issueAt(run, issue)),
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
    Object.assign(attempt, {
      revision: attempt.revision + 1,
      freshGates: gates,
      checks: null,
      failure: null,
      endedAt: null,
    });
    issue.status = "judging";
  },
  "test.quarantined": (run, { name, reason, by }, at) => {
    run.quarantined = { ...run.quarantined, [name]: { by, text: reason, at } };
  },
  "host.refused": (run, { host }) => {
    run.refusedHosts.push(host);
  },
};
