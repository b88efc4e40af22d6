import type { Reducers } from "../events";
import { findingAt, issueAt, must } from "../lookup";
import type { Run } from "../state";
import type { FindingChange, FindingEventData } from "./events";

function link(run: Run, id: string, key: string | null): void {
  const findings = key === null ? null : issueAt(run, key).findings;
  if (findings && !findings.includes(id)) findings.push(id);
}

export function changeFindings(run: Run, changes: readonly FindingChange[]): void {
  for (const { id, status, issue } of changes) {
    run.findings[id] = { ...findingAt(run, id), status, issue };
    link(run, id, issue);
  }
}

export const findingReducers: Reducers<keyof FindingEventData> = {
  "finding.raised": (run, { finding }, at) => {
    run.findings[finding.id] = { ...finding, at };
    run.findingCount += 1;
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
