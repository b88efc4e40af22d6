import { decideAnswer } from "./amendments/answer";
import { countForTester } from "./amendments/lookup";
import type { RunEvent, RunEventData, RunEventType } from "./events";
import type { Review } from "./findings/defect";
import { findingsAtAcceptance, findingsAtLastReview, findingsAtStart } from "./findings/follow-code";
import { decideOldDrop } from "./issues/decide-old-drop";
import { issueAt, must, planAt } from "./lookup";
import { decideOldRevision } from "./plan/decide-old-revision";
import { criteriaOf, verdictsOn } from "./reviews/criteria";
import { approversWithdrawn } from "./shipping/acts";
import { approvalsOutliveRename, dropsAtRewrite } from "./shipping/upstream";
import type { Run } from "./state";
import { approvalsOutliveLanding } from "./train/merge-train";
import { isAbandoned } from "./wanted-work";

/** A person's words were stored only inside what the coder was told. */
function amendmentsIn(run: Run, old: RunEventData["issue.sent-back"]): RunEventData["issue.sent-back"]["amendments"] {
  const opening = `${old.by.name} says: `;
  const start = old.text.indexOf(opening);
  const text = old.text.slice(start + opening.length);
  if (start === -1 || old.mendedOn || text.startsWith("Please mend this. ")) return [];
  const { limitsFrom, attempts } = issueAt(run, old.issue);
  const wasJustUnblocked = limitsFrom > 0 && limitsFrom === attempts.length;
  return [{ kind: wasJustUnblocked ? "guidance" : "request", text }];
}

/**
 * The decisions that events of versions 1 and 2 do not carry. They are made by today's rules, where those have not
 * changed since. Whoever changes one must first keep its old form for use here, as `upcast.test.ts` will tell them.
 */
const DECISIONS: { [T in RunEventType]?: (run: Run, old: RunEventData[T]) => Partial<RunEventData[T]> } = {
  "run.answered": (run, { overrule }) => decideAnswer(run, overrule),
  "run.policy": (run) => ({ withdrawn: approversWithdrawn(run) }),
  "plan.signed": (run, { version, settings }) => ({ revision: decideOldRevision(run, planAt(run, version), settings) }),
  "attempt.started": (run, { issue }) => ({ findings: findingsAtStart(run, issueAt(run, issue)) }),
  "attempt.reviewed": (run, old) => {
    const { criteria } = old as unknown as Pick<Review, "criteria">;
    const judged = criteriaOf({ amendments: [] }, issueAt(run, old.issue));
    return { review: { verdicts: verdictsOn(judged, criteria) } };
  },
  "issue.tests-written": (run, { issue }) => ({ heard: countForTester(run, issue) }),
  "issue.accepted": (run, { issue }) => ({ findings: findingsAtAcceptance(run, issueAt(run, issue)) }),
  "issue.sent-back": (run, old) => ({ amendments: amendmentsIn(run, old) }),
  "issue.dropped": (run, { issue }) => decideOldDrop(run, issueAt(run, issue)),
  "train.landed": (run) => ({ keepsApprovals: approvalsOutliveLanding(must(run.train, "train")) }),
  "last-review.finished": (run) => ({ findings: findingsAtLastReview(run) }),
  "upstream.rewritten": (run) => ({
    dropped: dropsAtRewrite(run).map(({ issue }) => decideOldDrop(run, issueAt(run, issue))),
  }),
  "upstream.renamed": (run, { branch }) => ({ keepsApprovals: approvalsOutliveRename(run, branch) }),
  "work.ended": (run, ended) => ({ abandoned: isAbandoned(run, ended) }),
};

/** Today's form of an event that was stored with version 1 or 2, given the state just before it. */
export function upcast(before: Run, old: RunEvent): RunEvent {
  const decide = DECISIONS[old.type] as ((run: Run, old: unknown) => object) | undefined;
  return decide ? ({ ...old, data: { ...old.data, ...decide(before, old.data) } } as RunEvent) : old;
}
