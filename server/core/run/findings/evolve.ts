import type { Reducers, TypesOf } from "@/server/core/run/events";
import { findingAt, issueAt, must } from "@/server/core/run/lookup";
import type { Run } from "@/server/core/run/state";

function link(run: Run, id: string, key: string | null): void {
  const findings = key === null ? null : issueAt(run, key).findings;
  if (findings && !findings.includes(id)) findings.push(id);
}

export const findingReducers: Reducers<TypesOf<"finding">> = {
  "finding.raised": (run, { finding }, at) => {
    run.findings[finding.id] = { ...finding, at };
    run.findingCount += 1;
    link(run, finding.id, finding.raisedOn);
    link(run, finding.id, finding.issue);
  },
  "finding.voted": (run, { id, judge, ...cast }) => {
    const vote = findingAt(run, id).votes.find((each) => each.judge === judge);
    Object.assign(must(vote, "such judge"), cast);
  },
  "finding.decided": (run, { id, status, issue }) => {
    Object.assign(findingAt(run, id), { status, issue });
    link(run, id, issue);
  },
  "finding.ruled": (run, { id, status, reason, commit, by }, at) => {
    Object.assign(findingAt(run, id), { status, ruling: { by, text: reason, at, commit } });
  },
  "finding.revoked": (run, { id }) => {
    Object.assign(findingAt(run, id), { status: "open", ruling: null });
    run.approvals = [];
  },
};
