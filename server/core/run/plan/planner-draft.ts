import { z } from "zod";
import { someFieldsOf } from "@/server/core/edit/edit-schemas";
import { changeBetween, changedParts, describePart, gateNamed } from "@/server/core/settings/settings-change";
import { contractSchema, type PlanDraft, plannersDraftSchema } from "./contract";
import { awaitedGates, draftToEdit, fixedParts, latestPlan, ownSettings, planSettings } from "./plan-settings";
import type { PlanState } from "./state";

export const planChangeSchema = someFieldsOf(plannersDraftSchema.omit({ issues: true })).extend({
  add: z.array(contractSchema).optional().describe("New issues, whole"),
  change: z
    .array(someFieldsOf(contractSchema).extend({ key: contractSchema.shape.key }))
    .optional()
    .describe("For each issue, its key and only the fields that change. A list that you give replaces the old one"),
  remove: z.array(z.string()).optional().describe("The keys of issues to take out"),
});
type PlanChange = z.infer<typeof planChangeSchema>;

export function planChangeProblems(current: PlanDraft, change: PlanChange): string[] {
  const keys = current.issues.map(({ key }) => key);
  const named = [...(change.change ?? []).map(({ key }) => key), ...(change.remove ?? [])];
  return [
    ...(Object.keys(change).length === 0 ? ["Nothing would change. Give `add`, `change`, `remove` or `summary`."] : []),
    ...named
      .filter((key) => !keys.includes(key))
      .map((key) => `The plan has no issue "${key}". It has ${keys.join(", ")}.`),
    ...named.filter((key, at) => named.indexOf(key) < at).map((key) => `The issue "${key}" is named twice.`),
  ];
}

/** The whole plan after the change. */
export function withPlanChange(
  current: PlanDraft,
  { add = [], change = [], remove = [], ...rest }: PlanChange,
): PlanDraft {
  const staying = current.issues
    .filter(({ key }) => !remove.includes(key))
    .map((issue) => ({ ...issue, ...change.find(({ key }) => key === issue.key) }));
  return { ...current, ...rest, issues: [...staying, ...add] };
}

/** The planner's draft with all that it did not speak of, and all that people set, carried over from the latest version. */
export function completeDraft(run: PlanState, proposed: PlanDraft): PlanDraft {
  const latest = latestPlan(run);
  if (!latest) return proposed;
  const { summary: _summary, assumptions: _assumptions, issues: _issues, ...carried } = draftToEdit(run, latest);
  const fixed = fixedParts(run, latest);
  const peoples = (carried.gates ?? []).filter(({ name }) => fixed.has(`gate:${name}`) && !gateNamed(proposed, name));
  const withoutGates = [...new Set([...(carried.withoutGates ?? []), ...(proposed.withoutGates ?? [])])];
  const restores = carried.restores?.filter((key) => proposed.issues.some((issue) => issue.key === key));
  return {
    ...carried,
    ...(restores && { restores }),
    ...proposed,
    ...(proposed.gates && { gates: [...peoples, ...proposed.gates] }),
    ...(withoutGates.length > 0 && { withoutGates }),
  };
}

/** What a completed draft does that only a person may, a sentence each. */
export function checkPlannersSettings(run: PlanState, draft: PlanDraft): string[] {
  const latest = latestPlan(run);
  const fixed = fixedParts(run, latest);
  const before = latest ? planSettings(run, latest) : ownSettings(run);
  const overruled = changedParts(changeBetween(before, planSettings(run, { draft }))).filter((part) => fixed.has(part));
  const awaited = awaitedGates(run, { draft }).map(({ gate }) => gate);
  const unknown = draft.issues.flatMap(({ key, enables = [] }) => {
    const earlier = latest?.draft.issues.find((issue) => issue.key === key)?.enables ?? [];
    return enables.filter((gate) => !awaited.includes(gate) && !earlier.includes(gate)).map((gate) => ({ key, gate }));
  });
  return [
    ...overruled.map(
      (part) =>
        `Only a person may change ${describePart(part)}, which the project or a person has settled. Leave it out, and say in the summary what you would change. A gate that you add needs a new name.`,
    ),
    ...unknown.map(({ key, gate }) => `Issue "${key}": it enables "${gate}", which is not a gate that the plan adds.`),
  ];
}
