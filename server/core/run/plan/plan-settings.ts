import type { SignedChange } from "@/server/core/settings/kept-settings";
import type { Gate, RepoSettings } from "@/server/core/settings/repo-settings";
import {
  areAlike,
  changeBetween,
  changedParts,
  gateNamed,
  partsOf,
  type SettingsPart,
  withChange,
} from "@/server/core/settings/settings-change";
import { hasMergedWork, must } from "../lookup";
import type { Run } from "../state";
import type { PlanDraft } from "./contract";
import type { Baseline, Plan, PlanState } from "./state";

type Surveyed = Pick<PlanState, "survey" | "baseline">;
type Drafted = Pick<Plan, "draft" | "onlyFillsGaps">;

const NO_BASELINE: Baseline = { alreadyRed: {}, dropped: [], problems: [], tests: {} };

/** The project's gates, less the proposed ones that did not work on the base. */
export function ownGates({ survey, baseline }: Surveyed): Gate[] {
  return (survey?.settings.gates ?? []).filter(({ name }) => !baseline?.dropped.some(({ gate }) => gate === name));
}

/** The project's settings, before any plan of this run changes them. */
export function ownSettings(run: Surveyed): RepoSettings {
  return { ...must(run.survey, "survey").settings, gates: ownGates(run) };
}

/** A repository with neither code nor gates of its own has nothing on which to try a command. */
export function isBare(run: Surveyed): boolean {
  const { hasCode, kept } = must(run.survey, "survey");
  return !hasCode && ownGates(run).every(({ name }) => kept?.from[`gate:${name}`]);
}

/** The draft, less what never counted in a plan of an earlier release. */
function effectiveDraft(run: Surveyed, { draft, onlyFillsGaps }: Drafted): PlanDraft {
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

export function changesSettings(run: Surveyed, plan: Drafted): boolean {
  return !areAlike(ownSettings(run), planSettings(run, plan));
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
  if (awaitsOwnBaseline(run)) return { awaits: 0 };
  const settings = planSettings(run, plan);
  const isUntried = isBare(run) || settings.gates.length === 0;
  const tried = changesSettings(run, plan) ? (plan.baseline ?? earlierTrial(run, plan)) : run.baseline;
  const baseline = isUntried ? NO_BASELINE : tried;
  // The plan and the evidence name a proposed gate that was dropped, even when none is left.
  const dropped = (run.baseline?.dropped ?? []).filter(({ gate }) => !gateNamed(settings, gate));
  return baseline ? { ...baseline, dropped } : { awaits: plan.version };
}

export function awaitsOwnBaseline(run: Surveyed): boolean {
  return !run.baseline && ownGates(run).length > 0 && !isBare(run);
}

/** What signing this plan leaves to the project's later runs, if it changes anything. */
export function signedChange(run: Surveyed, plan: Plan, { problems }: Baseline): SignedChange | undefined {
  if (!changesSettings(run, plan)) return undefined;
  const own = ownSettings(run);
  const change = changeBetween(own, planSettings(run, plan));
  const unproven = (change.gates ?? [])
    .map(({ name }) => name)
    .filter((name) => isBare(run) || problems.some(({ gate }) => gate === name || gate === null));
  return { change, inFile: run.survey?.inFile ?? {}, isWhole: own.gates.length === 0, unproven };
}
