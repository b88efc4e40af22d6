import type { PlanDraft } from "@/server/core/run/plan/contract";
import type { Run } from "../run/state";
import type { Article } from "./article";
import { findSpecialist, type RoleAssignments } from "./role-assignments";

/** Specialists and articles that a draft names and the project lacks. What the signed plan names already may stay. */
export function unknownNames(
  draft: PlanDraft,
  { assignments, articles }: { assignments: RoleAssignments; articles: readonly Article[] },
  { issues }: Pick<Run, "issues">,
): string[] {
  const specialists = assignments.specialists.join(", ") || "it has none";
  return draft.issues.flatMap(({ key, agent, articles: named = [] }) => {
    const before = issues[key]?.contract;
    const slugs = [...articles.map(({ slug }) => slug), ...(before?.articles ?? [])];
    const isKnown = !agent || agent === before?.agent || findSpecialist(assignments, agent);
    const problems = named
      .filter((slug) => !slugs.includes(slug))
      .map((slug) => `the project has no article "${slug}"`);
    if (!isKnown) problems.unshift(`"${agent}" is not one of the project's specialists (${specialists})`);
    return problems.map((problem) => `Issue "${key}": ${problem}.`);
  });
}
