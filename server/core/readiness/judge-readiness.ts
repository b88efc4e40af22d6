import { describeCause } from "@/server/core/check/cause";
import { describeFailedStep, findCause } from "@/server/core/check/find-cause";
import { isBare, ownGates } from "@/server/core/run/plan/plan-settings";
import { event, type RunEvent } from "../run/events";
import { must } from "../run/lookup";
import { withoutBackground } from "../run/plan/follow-up";
import type { Run } from "../run/state";
import type { Readiness } from "./readiness";

export interface ReadinessFacts {
  openIssues: number[];
  setupFailure: { step: "setup" | "prepare"; output: string } | null;
}

const THIN_WORDS = 30;
const MAX_NAMED = 20;
const DEPENDENCY = /\b(?:depends? on|blocked by|requires|needs|after)\W{1,5}?((?:#\d{1,9}\b(?:[\s,&]|and){0,6})+)/gi;

/** The issues that the brief says must be done first, as in "depends on #3 and #4". */
export function namedIssues({ brief, policy, forge }: Pick<Run, "brief" | "policy" | "forge">): number[] {
  if (!policy.forge) return [];
  const named = [...withoutBackground(brief).matchAll(DEPENDENCY)]
    .flatMap(([, list = ""]) => list.match(/\d+/g) ?? [])
    .map(Number);
  return [...new Set(named)].filter((number) => number !== forge.source?.number).slice(0, MAX_NAMED);
}

/** Whether set-up is tried before planning. A run that is signed in advance saves time by trying it beside the planner. */
export function checksSetup(run: Run): boolean {
  const { setup, prepare } = must(run.survey, "survey").settings;
  return !run.autoSign && Boolean(setup || prepare) && ownGates(run).length > 0 && !isBare(run);
}

function overLimit({ brief: stored, policy: { briefCharacters, briefTasks } }: Run): string | null {
  const brief = withoutBackground(stored);
  const tasks = brief.match(/^[ \t]*[-*+] \[ \]/gm)?.length ?? 0;
  if (briefCharacters && brief.length > briefCharacters)
    return `The brief has ${brief.length} characters, and the project allows ${briefCharacters}. Split it.`;
  if (briefTasks && tasks > briefTasks)
    return `The brief lists ${tasks} tasks, and the project allows ${briefTasks}. Split it.`;
  return null;
}

function enrichment(run: Run): string {
  if (run.brief.split(/\s+/, THIN_WORDS).length === THIN_WORDS) return "";
  const gates = ownGates(run).map(({ name }) => name);
  const documents = must(run.survey, "survey").governance;
  return [
    gates.length > 0 && `It is done when these gates pass: ${gates.join(", ")}.`,
    documents.length > 0 && `Keep to the conventions in ${documents.join(", ")}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

export function judgeReadiness(run: Run, { openIssues, setupFailure }: ReadinessFacts): Readiness {
  const plain = { output: "", waitsFor: [] };
  const over = overLimit(run);
  if (over) return { ...plain, verdict: "beyond-limits", text: over };
  if (openIssues.length > 0) {
    const text = `It waits for ${openIssues.map((number) => `#${number}`).join(", ")}, and goes on once closed.`;
    return { ...plain, verdict: "blocked", text, waitsFor: openIssues };
  }
  if (setupFailure) {
    const { step, output } = setupFailure;
    const cause = findCause(output, must(run.survey, "survey").settings, { step });
    const failed = describeFailedStep(step, output);
    const advice = cause?.mend
      ? " Mend it, and then answer here to try again."
      : ` Mend it, or set \`${failed.key}\` in millwright.yml.`;
    const text = `The base does not build: ${failed.text.replace(/^The/, "the")}.${advice}`;
    return { ...plain, verdict: "blocked", text, ...(cause && { output: describeCause(cause), cause }) };
  }
  const text = enrichment(run);
  return { ...plain, verdict: text ? "enriched" : "ready", text };
}

/** Judges at once a brief for which there is nothing to look up, so that it costs the run no job. */
export function checkReadiness(run: Run): RunEvent[] {
  if (!run.survey || run.readiness || checksSetup(run) || namedIssues(run).length > 0) return [];
  return [event("readiness.checked", judgeReadiness(run, { openIssues: [], setupFailure: null }))];
}
