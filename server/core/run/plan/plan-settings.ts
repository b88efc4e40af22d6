import type { SignedChange } from "@/server/core/settings/kept-settings";
import type { Gate, RepoSettings } from "@/server/core/settings/repo-settings";
import {
  areAlike,
  changeBetween,
  changedParts,
  gateNamed,
  partsOf,
  type SettingsPart,
  someParts,
  withChange,
} from "@/server/core/settings/settings-change";
import { hasMergedWork, must } from "../lookup";
import type { Run } from "../state";
import type { PlanDraft } from "./contract";
import type { Baseline, Plan, PlanState, SetupTrial } from "./state";

type Surveyed = Pick<PlanState, "survey" | "baseline" | "setupAgent">;
type Drafted = Pick<Plan, "draft" | "onlyFillsGaps"> & Partial<Pick<Plan, "version">>;

const NO_BASELINE: Baseline = { alreadyRed: {}, dropped: [], problems: [], tests: {} };

/** The project's settings as the run found them, less the proposed gates that did not work on the base. */
export function projectSettings({ survey, baseline }: Surveyed): RepoSettings {
  const { settings } = must(survey, "survey");
  return {
    ...settings,
    gates: settings.gates.filter(({ name }) => !baseline?.dropped.some(({ gate }) => gate === name)),
  };
}

/** The trial that the set-up agent submitted. */
export function mendingOf({ setupAgent }: Pick<PlanState, "setupAgent">): SetupTrial | undefined {
  return setupAgent?.outcome?.how === "mended" ? setupAgent.trials[setupAgent.outcome.trial] : undefined;
}

export function awaitsSetupAgent({ setupAgent }: Pick<PlanState, "setupAgent">): boolean {
  return setupAgent?.outcome === null;
}

/** What a plan's settings are laid over: the project's, as the set-up agent has mended them. */
export function ownSettings(run: Surveyed): RepoSettings {
  const mending = mendingOf(run);
  return mending ? withChange(projectSettings(run), mending.change) : projectSettings(run);
}

export function ownGates(run: Surveyed): Gate[] {
  return run.survey ? ownSettings(run).gates : [];
}

/** What `ownSettings` showed on the base. */
export function ownBaseline(run: Surveyed): Baseline | null {
  return mendingOf(run)?.baseline ?? run.baseline;
}

/** A repository with neither code nor gates of its own has nothing on which to try a command. */
export function isBare(run: Surveyed): boolean {
  const { hasCode, kept } = must(run.survey, "survey");
  return !hasCode && ownGates(run).every(({ name }) => kept?.from[`gate:${name}`]);
}

/** The planner could only guess at what the set-up agent has since tried. */
function withoutMendedParts(run: Surveyed, draft: PlanDraft): PlanDraft {
  const mended = changedParts(mendingOf(run)?.change ?? {});
  const { setup, gates, ...rest } = draft;
  return { ...rest, ...someParts({ setup, gates }, (part) => !mended.includes(part)) };
}

/** The draft, less what the set-up agent has overtaken and what never counted in a plan of an earlier release. */
function effectiveDraft(run: Surveyed, { draft, onlyFillsGaps, version = Infinity }: Drafted): PlanDraft {
  const outcome = run.setupAgent?.outcome;
  if (outcome?.how === "mended" && version <= outcome.plans) return withoutMendedParts(run, draft);
  if (!onlyFillsGaps) return draft;
  const { setup, gates, ...rest } = draft;
  const own = ownSettings(run);
  return own.gates.length > 0 ? rest : { ...rest, ...(setup && !own.setup && { setup }), ...(gates && { gates }) };
}

export function latestPlan({ plans }: Pick<PlanState, "plans">): Plan | undefined {
  return plans.findLast(({ discarded }) => !discarded);
}

/** What the next version starts from. An issue that a signed version brought back is not brought back again. */
export function draftToEdit(run: Surveyed, plan: Plan): PlanDraft {
  const draft = run.survey ? effectiveDraft(run, plan) : plan.draft;
  const { restores: _, ...rest } = draft;
  return plan.wasSigned ? rest : draft;
}

/** What signing this plan freezes. */
export function planSettings(run: Surveyed, plan: Drafted): RepoSettings {
  return withChange(ownSettings(run), effectiveDraft(run, plan));
}

/** Whether signing it changes the project's settings, by the plan's own word or the set-up agent's. */
export function changesSettings(run: Surveyed, plan: Drafted): boolean {
  return !areAlike(projectSettings(run), planSettings(run, plan));
}

/** For each part that the versions up to this one have changed, the version that changed it last. */
export function lastChanges(run: Surveyed & Pick<PlanState, "plans">, upTo: Plan): Map<SettingsPart, Plan> {
  const changes = new Map<SettingsPart, Plan>();
  let before = ownSettings(run);
  for (const plan of run.plans.slice(0, upTo.version)) {
    if (plan.discarded && !upTo.discarded) continue;
    const settings = planSettings(run, plan);
    for (const part of changedParts(changeBetween(before, settings))) changes.set(part, plan);
    before = settings;
  }
  return changes;
}

/** The parts that the planner must leave alone: the project's own, and those that a person has set or taken out. */
export function fixedParts(run: Surveyed & Pick<PlanState, "plans">, latest: Plan | undefined): Set<SettingsPart> {
  const byPeople = latest ? [...lastChanges(run, latest)].flatMap(([part, { author }]) => (author ? [part] : [])) : [];
  const { settings, inFile, kept } = must(run.survey, "survey");
  const takenOut = (Object.keys(kept?.from ?? {}) as SettingsPart[]).filter(
    (part) => !partsOf(settings).includes(part),
  );
  takenOut.push(...changedParts(mendingOf(run)?.change ?? {}));
  if (inFile?.setup === "") takenOut.push("setup");
  return new Set([...partsOf(ownSettings(run)), ...takenOut, ...byPeople]);
}

/** The gates that the plan adds and that cannot pass until one of its issues has brought their tool. */
export function awaitedGates(run: Surveyed, { draft }: Pick<Plan, "draft">): { gate: string; issue: string }[] {
  const isAdded = (name: string): boolean => !gateNamed({ gates: ownGates(run) }, name) && !!gateNamed(draft, name);
  return draft.issues.flatMap(({ key, enables = [] }) => enables.filter(isAdded).map((gate) => ({ gate, issue: key })));
}

/** Whether one of the plan's gates must fail on the run's branch, because its tool has not merged. */
export function awaitsTool(run: Run, plan: Plan): boolean {
  return awaitedGates(run, plan).some(({ issue }) => !run.issues[issue] || !hasMergedWork(run.issues[issue]));
}

/** A trial that failed is made again for a new version, since its cause may have been mended outside the plan. */
function earlierTrial(run: PlanState, plan: Plan): Baseline | null {
  const settings = planSettings(run, plan);
  if (run.signed && areAlike(run.signed.settings, settings)) return run.signed.baseline;
  const passed = ({ baseline }: Plan): boolean => baseline?.problems.length === 0 && !baseline.previewFailure;
  return run.plans.find((each) => passed(each) && areAlike(planSettings(run, each), settings))?.baseline ?? null;
}

/** The baseline that this plan rests on, or the version whose settings must still be tried on the base. */
export function planBaseline(run: PlanState, plan: Plan): Baseline | { awaits: number } {
  if (awaitsOwnBaseline(run) || awaitsSetupAgent(run)) return { awaits: 0 };
  const settings = planSettings(run, plan);
  const isUntried = isBare(run) || settings.gates.length === 0;
  const tried = areAlike(ownSettings(run), settings) ? ownBaseline(run) : (plan.baseline ?? earlierTrial(run, plan));
  const baseline = isUntried ? NO_BASELINE : tried;
  // The plan and the evidence name a proposed gate that was dropped, even when none is left.
  const dropped = (run.baseline?.dropped ?? []).filter(({ gate }) => !gateNamed(settings, gate));
  return baseline ? { ...baseline, dropped } : { awaits: plan.version };
}

export function awaitsOwnBaseline(run: Surveyed): boolean {
  return !ownBaseline(run) && ownGates(run).length > 0 && !isBare(run);
}

/** What signing this plan leaves to the project's later runs, if it changes anything. */
export function signedChange(run: Surveyed, plan: Plan, { problems }: Baseline): SignedChange | undefined {
  if (!changesSettings(run, plan)) return undefined;
  const own = projectSettings(run);
  const change = changeBetween(own, planSettings(run, plan));
  const unproven = (change.gates ?? [])
    .map(({ name }) => name)
    .filter((name) => isBare(run) || problems.some(({ gate }) => gate === name || gate === null));
  return { change, inFile: run.survey?.inFile ?? {}, isWhole: own.gates.length === 0, unproven };
}
