import { isUnsettled } from "../findings/decide-findings";
import { findingAt } from "../lookup";
import type { Run } from "../state";
import type { IssueDrop } from "./evolve";
import { decideDrop } from "./judge-issues";
import type { Issue } from "./state";

/** The rule for drops of event versions 1 and 2, which left waived and fixed findings as they were. */
export function decideOldDrop(run: Run, issue: Issue): IssueDrop {
  const drop = decideDrop(run, issue);
  return { ...drop, findings: drop.findings.filter(({ id }) => isUnsettled(findingAt(run, id))) };
}
