import { describeTestFiles } from "@/server/core/gates/reports/test-file-count";
import { changeLines } from "@/server/core/settings/describe-settings";
import { partsOf, SETUP_KEYS, type SettingsPart } from "@/server/core/settings/settings-change";
import { event, type RunEvent } from "../events";
import { must } from "../lookup";
import { awaitsOwnBaseline, isBare, lastChanges, latestPlan, mendingOf, projectSettings } from "./plan-settings";
import type { Baseline, PlanState } from "./state";

/** Whether `millwright.yml` says this, or a person signed it in an earlier run. */
export function isDeclared(run: PlanState, part: SettingsPart): boolean {
  const { inFile = {}, kept } = must(run.survey, "survey");
  return Object.hasOwn(inFile, part.startsWith("gate:") ? "gates" : part) || kept?.from[part] !== undefined;
}

/** Whether a set-up that fails may be the proposal's fault. Runs that an earlier release began have no set-up agent. */
export function hasProposedSetup(run: PlanState): boolean {
  if (run.survey?.lacksGates === undefined) return false;
  const present = partsOf(projectSettings(run));
  return SETUP_KEYS.some((key) => key !== "env" && present.includes(key) && !isDeclared(run, key));
}

function proposalFailed(run: PlanState): boolean {
  const { survey, baseline } = run;
  if (survey?.lacksGates === undefined || isBare(run) || awaitsOwnBaseline(run)) return false;
  const hasTests = Boolean(baseline?.testFiles?.total);
  if (projectSettings(run).gates.length === 0) return survey.lacksGates || (survey.proposed && hasTests);
  const isProposals = ({ gate, kind }: Baseline["problems"][number]): boolean => {
    if (gate === null || isDeclared(run, `gate:${gate}`)) return kind === "cannot-run" && hasProposedSetup(run);
    return kind !== "no-tests" || hasTests;
  };
  return (baseline?.problems ?? []).some(isProposals);
}

/** Whether a person has begun to mend the settings in the plan. */
function isTakenOver(run: PlanState): boolean {
  const latest = latestPlan(run);
  return (
    latest !== undefined && [...lastChanges(run, latest)].some(([part, { author }]) => author && part !== "preview")
  );
}

/** Calls the set-up agent once the proposal has failed on the base, and calls it off when a person takes over. */
export function advanceSetup(run: PlanState): RunEvent[] {
  const { setupAgent, signed } = run;
  if (signed || setupAgent?.outcome) return [];
  if (!setupAgent) return proposalFailed(run) && !isTakenOver(run) ? [event("setup.requested", {})] : [];
  const reason = "A person changed the settings in the plan.";
  return isTakenOver(run) ? [event("setup.ended", { how: "stopped", reason, hosts: [] })] : [];
}

/** What the agent was sent back for, and submitted all the same. */
export function doubtsAboutMending(run: PlanState): string[] {
  const doubts = run.signed ? [] : (mendingOf(run)?.doubts ?? []);
  return doubts.map((doubt) => `The set-up agent's settings need a look. ${doubt}`);
}

/** How the agent's work ended, for whoever signs. */
export function describeSetupOutcome(run: PlanState): string | null {
  const outcome = run.setupAgent?.outcome;
  if (!outcome) return null;
  if (outcome.how === "mended") {
    const { change = {}, baseline } = mendingOf(run) ?? {};
    return [
      `The proposed settings failed on the base, and the set-up agent found others. It says: ${outcome.reason}`,
      ...changeLines(change).map((line) => `    ${line}`),
      ...(baseline?.testFiles ? [describeTestFiles(baseline.testFiles)] : []),
    ].join("\n");
  }
  const hosts = outcome.hosts.length > 0 ? `\nIt asks an admin to allow ${outcome.hosts.join(", ")}.` : "";
  return `The set-up agent ${outcome.how === "gave-up" ? "gave up" : "stopped"}. ${outcome.reason}${hosts}`;
}
