import { changeBetween, changedParts, partsOf, type SettingsPart } from "@/server/core/settings/settings-change";
import { must } from "../lookup";
import { lastChanges, ownSettings, planSettings } from "./plan-settings";
import type { Plan, PlanState } from "./state";

/** A signer must see all that has changed since the last signature. Before the first, it is the version before. */
export function versionToCompare({ plans }: PlanState, { version }: Plan): Plan | undefined {
  const earlier = plans.slice(0, version - 1);
  return earlier.findLast(({ wasSigned }) => wasSigned) ?? earlier.findLast(({ discarded }) => !discarded);
}

export type SettingsSource = { part: SettingsPart; isRemoved: boolean } & (
  | { from: "file" | "proposal" | "planner" }
  | { from: "person"; name: string }
  | { from: "run"; id: string; title: string }
);

/** Where each part of a plan's settings comes from, and who took out each one that is gone. */
export function settingsSources(run: PlanState, plan: Plan): SettingsSource[] {
  const { kept, inFile, proposed } = must(run.survey, "survey");
  const settings = planSettings(run, plan);
  const present = partsOf(settings);
  const changed = changedParts(changeBetween(ownSettings(run), settings));
  const changes = lastChanges(run, plan);
  const parts = new Set([...present, ...changed, ...(Object.keys(kept?.from ?? {}) as SettingsPart[])]);
  return [...parts].flatMap((part): SettingsSource | [] => {
    const about = { part, isRemoved: !present.includes(part) };
    if (changed.includes(part)) {
      const author = changes.get(part)?.author;
      return author ? { ...about, from: "person", name: author.name } : { ...about, from: "planner" };
    }
    if (run.baseline?.dropped.some(({ gate }) => part === `gate:${gate}`)) return [];
    const earlier = kept?.from[part];
    if (earlier) return { ...about, from: "run", ...earlier };
    const isProposed = part === "setup" && inFile ? inFile.setup === undefined : part !== "preview" && proposed;
    return { ...about, from: isProposed ? "proposal" : "file" };
  });
}
