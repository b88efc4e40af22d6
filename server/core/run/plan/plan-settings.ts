import type { Gate, RepoSettings } from "@/server/core/settings/repo-settings";
import { must } from "../lookup";
import type { Run } from "../state";
import type { Baseline, Plan } from "./state";

type Surveyed = Pick<Run, "survey" | "baseline">;

const NO_BASELINE: Baseline = { alreadyRed: {}, dropped: [], problems: [], tests: {} };

/** The repository's gates, less the proposed ones that did not work on the base. */
export function ownGates({ survey, baseline }: Surveyed): Gate[] {
  return (survey?.settings.gates ?? []).filter(({ name }) => !baseline?.dropped.some(({ gate }) => gate === name));
}

/** What signing this plan freezes. A plan supplies set-up and gates only where the repository has none. */
export function planSettings(run: Surveyed, plan: Pick<Plan, "draft">): RepoSettings {
  const { settings } = must(run.survey, "survey");
  const gates = ownGates(run);
  if (gates.length > 0) return { ...settings, gates };
  return { ...settings, setup: settings.setup ?? plan.draft.setup, gates: plan.draft.gates ?? [] };
}

/** The baseline that this plan rests on, or the version whose gates must still be run on the base. */
export function planBaseline(run: Surveyed, plan: Plan): Baseline | { awaits: number } {
  const survey = must(run.survey, "survey");
  if (survey.settings.gates.length > 0 && !run.baseline) return { awaits: 0 };
  if (ownGates(run).length > 0) return must(run.baseline, "baseline");
  const own = survey.hasCode && plan.draft.gates?.length ? plan.baseline : NO_BASELINE;
  // The plan and the evidence name a proposed gate that was dropped, even when none is left.
  return own ? { ...own, dropped: run.baseline?.dropped ?? [] } : { awaits: plan.version };
}
