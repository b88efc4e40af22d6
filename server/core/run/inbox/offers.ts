import { type Cause, causesOf, describeCause } from "@/server/core/check/cause";
import { isStalled } from "@/server/core/work/retry";
import { openQuestions } from "../amendments/questions";
import type { Question } from "../amendments/state";
import { findingAt, issueAt } from "../lookup";
import { signablePlan } from "../plan/advance-plan";
import { waivableAtApproval } from "../shipping/acts";
import type { Need, Run } from "../state";
import { baseToRecheck, hostsToAllow, mayWantHost } from "./allow-host";

/** The acts that can end a stop, beyond those that its kind always has. The dashboard and the commands both read it. */
export interface Offers {
  /** An agent's question, as opposed to one from triage or the readiness check. */
  question?: Pick<Question, "id" | "text" | "choices">;
  /** Allowing one of these tries again what has stopped. */
  hosts?: string[];
  /** Why set-up or a gate failed on the base, each with its mend. */
  causes?: Cause[];
  /** A new version of the plan can end it. */
  revise?: true;
  /** There is unmerged work for a person to check out and mend. */
  mend?: true;
  /** The finding goes back only to an issue that a person names. */
  needsIssue?: true;
  /** Only these findings stand in the way of approving this commit. */
  approval?: { commit: string; waives: string[] };
}

export function offersFor(run: Run, { kind, issue: key, subject, detail }: Need): Offers {
  const refused = hostsToAllow(run);
  const hostsIf = (helps: boolean): Offers => (helps && refused.length > 0 ? { hosts: refused } : {});
  switch (kind) {
    case "question": {
      const asked = openQuestions(run).find(({ id }) => id === subject);
      if (asked) return { question: { id: asked.id, text: asked.text, choices: asked.choices } };
      const cause = run.readiness?.cause;
      return { ...hostsIf(run.readiness?.verdict === "blocked"), ...(cause && { causes: [cause] }) };
    }
    case "sign": {
      const causes = causesOf(signablePlan(run)?.baseline.problems ?? []).filter((cause) =>
        detail.includes(describeCause(cause)),
      );
      return {
        ...hostsIf(baseToRecheck(run) !== null),
        ...(causes.length > 0 && { causes }),
        ...(detail !== "" && { revise: true }),
      };
    }
    case "blocked": {
      const issue = issueAt(run, key ?? "");
      // An S1 stands under any contract, and an issue that is in no plan has no contract for the planner to change.
      const isPlanned = !issue.isUnplanned && !issue.upstream && !issue.settledUpstream;
      return {
        ...hostsIf(mayWantHost(issue)),
        ...(isPlanned && issue.block?.limit !== "s1" && { revise: true }),
        ...(issue.kept && { mend: true }),
      };
    }
    case "stuck": {
      const work = run.work[subject ?? ""];
      return hostsIf(work !== undefined && isStalled(work));
    }
    case "finding": {
      const { severity, issue } = findingAt(run, subject ?? "");
      return severity === "S1" && issue === null ? { needsIssue: true } : {};
    }
    case "waivers": {
      const waives = waivableAtApproval(run);
      return run.integration && waives.length > 0 ? { approval: { commit: run.integration.head, waives } } : {};
    }
    case "halted":
      // Without a fault, it has stopped because every issue was dropped.
      return run.halt ? {} : { revise: true };
    default:
      return {};
  }
}
