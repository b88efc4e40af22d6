import { holdsUpWork } from "@/server/core/run/inbox/needs";
import { describeFinding } from "@/server/core/run/issues/describe-failures";
import { issuesInOrder } from "../run/lookup";
import type { Run } from "../run/state";

interface RunVerdict {
  status: Run["status"];
  branch: string | null;
  issues: { key: string; status: string; attempts: number; lastFailure: string | null }[];
  openFindings: string[];
  waitingForAPerson: string[];
}

/** What the factory has made of the work so far. */
export function verdictOf(run: Run): RunVerdict {
  return {
    status: run.status,
    branch: run.integration?.published ? run.branch : null,
    issues: issuesInOrder(run).map(({ contract, status, block, attempts }) => ({
      key: contract.key,
      status: block ? "blocked" : status,
      attempts: attempts.length,
      lastFailure: status === "merged" ? null : (attempts.findLast(({ failure }) => failure)?.failure?.text ?? null),
    })),
    openFindings: Object.values(run.findings)
      .filter(({ status }) => status === "open")
      .map((finding) => `${finding.id}: ${describeFinding(finding)}`),
    waitingForAPerson: Object.values(run.inbox)
      .filter(holdsUpWork)
      .map(({ title, detail }) => `${title}. ${detail}`.trim()),
  };
}
