import { changeBetween, changedParts, partsOf, type SettingsPart } from "@/server/core/settings/settings-change";
import { must } from "../lookup";
import { lastChanges, mendingOf, ownSettings, planSettings } from "./plan-settings";
import type { Plan, PlanState, Survey } from "./state";

/** A signer must see all that has changed since the last signature. Before the first, it is the version before. */
export function versionToCompare({ plans }: PlanState, { version }: Plan): Plan | undefined {
  const earlier = plans.slice(0, version - 1);
  return earlier.findLast(({ wasSigned }) => wasSigned) ?? earlier.findLast(({ discarded }) => !discarded);
}

export type SettingsSource = { part: SettingsPart; isRemoved: boolean } & (
  | { from: "file" | "proposal" | "planner" | "agent" }
  | { from: "person"; name: string }
  | { from: "run"; id: string; title: string }
);

function isProposed({ inFile, proposed, lacksGates }: Survey, part: SettingsPart): boolean {
  if (part === "preview") return false;
  if (part.startsWith("gate:") || !inFile) return proposed && (part === "setup" || part.startsWith("gate:"));
  // An earlier release proposed nothing else, and did not note whether the file says it.
  return (part === "setup" || lacksGates !== undefined) && !Object.hasOwn(inFile, part);
}

/** Where each part of a plan's settings comes from, and who took out each one that is gone. */
export function settingsSources(run: PlanState, plan: Plan): SettingsSource[] {
  const survey = must(run.survey, "survey");
  const { kept } = survey;
  const settings = planSettings(run, plan);
  const present = partsOf(settings);
  const changed = changedParts(changeBetween(ownSettings(run), settings));
  const changes = lastChanges(run, plan);
  const mended = changedParts(mendingOf(run)?.change ?? {});
  const parts = new Set([...present, ...changed, ...mended, ...(Object.keys(kept?.from ?? {}) as SettingsPart[])]);
  return [...parts].flatMap((part): SettingsSource | [] => {
    const about = { part, isRemoved: !present.includes(part) };
    if (changed.includes(part)) {
      const author = changes.get(part)?.author;
      return author ? { ...about, from: "person", name: author.name } : { ...about, from: "planner" };
    }
    if (mended.includes(part)) return { ...about, from: "agent" };
    if (run.baseline?.dropped.some(({ gate }) => part === `gate:${gate}`)) return [];
    const earlier = kept?.from[part];
    if (earlier) return { ...about, from: "run", ...earlier };
    return { ...about, from: isProposed(survey, part) ? "proposal" : "file" };
  });
}
