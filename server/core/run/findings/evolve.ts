import type { Actor } from "@/server/core/team/actor";
import { findingAt, issueAt, must } from "../lookup";
import type { Reducers, Run } from "../state";
import type { Finding, FindingChange, Vote } from "./state";

export interface FindingEventData {
  "finding.raised": { finding: Omit<Finding, "at"> };
  "finding.voted": { id: string; judge: string | null; verdict: NonNullable<Vote["verdict"]>; evidence: string };
  "finding.decided": FindingChange & { by?: Actor };
  "finding.ruled": { id: string; status: "waived" | "dismissed"; reason: string; commit: string; by: Actor };
  "finding.revoked": { id: string; by: Actor };
}

function link(run: Run, id: string, key: string | null): void {
  const findings = key === null ? null : issueAt(run, key).findings;
  if (findings && !findings.includes(id)) findings.push(id);
}

export function changeFindings(run: Run, changes: readonly FindingChange[]): void {
  for (const { id, status, issue, hasLapsed } of changes) {
    // A waiver ends with the defect that it was given for.
    run.findings[id] = { ...findingAt(run, id), status, issue, ruling: null, ...(hasLapsed && { hasLapsed }) };
    link(run, id, issue);
  }
}

export const findingReducers: Reducers<FindingEventData> = {
  "finding.raised": (run, { finding }, at) => {
    run.findings[finding.id] = { ...finding, at };
    link(run, finding.id, finding.raisedOn);
    link(run, finding.id, finding.issue);
  },
  "finding.voted": (run, { id, judge, verdict, evidence }) => {
    const vote = must(
      findingAt(run, id).votes.find((each) => each.judge === judge),
      "such judge",
    );
    vote.verdict = verdict;
    vote.evidence = evidence;
  },
  "finding.decided": (run, change) => changeFindings(run, [change]),
  "finding.ruled": (run, { id, status, reason, commit, by }, at) => {
    run.findings[id] = { ...findingAt(run, id), status, ruling: { by, text: reason, at, commit } };
  },
  "finding.revoked": (run, { id }) => {
    run.findings[id] = { ...findingAt(run, id), status: "open", ruling: null };
    run.approvals = [];
  },
};
