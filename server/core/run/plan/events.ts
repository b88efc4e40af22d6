import type { Readiness } from "@/server/core/readiness/readiness";
import type { RepoSettings } from "@/server/core/settings/repo-settings";
import type { Actor } from "@/server/core/team/actor";
import type { Defect } from "../findings/defect";
import type { IssueDrop } from "../issues/events";
import type { Triage } from "./brief";
import type { PlanDraft } from "./contract";
import type { Baseline, Schedule, Survey } from "./state";

/** What a later version of the plan does to the work under way. */
export interface PlanRevision {
  /** Issues that start afresh, because their contract changed or they had been dropped. */
  changed: { issue: string; unblocked: boolean; feedback: string[] }[];
  dropped: IssueDrop[];
  /** Null unless the settings changed. Then the running train is given up, and these gates run again on the head. */
  rerunGates: string[] | null;
}

export interface AnswerEffect {
  question: string;
  effect: "accept" | "triage-again" | "ready" | "survey-again";
}

export interface PlanEventData {
  "run.surveyed": Survey;
  "run.triaged": Triage;
  /** `overrule` goes on to the plan without asking the triager again. */
  "run.answered": AnswerEffect & { answer: string; overrule: boolean; by: Actor };
  "readiness.checked": Readiness;
  "base.checked": { version: number; baseline: Baseline };
  "plan.requested": { feedback: string[]; revisions: number; by?: Actor };
  "plan.proposed": { draft: PlanDraft; by?: Actor };
  "plan.analysed": { version: number; schedule: Schedule; warnings: string[] };
  "plan.reviewed": { version: number; findings: Defect[] };
  "plan.discarded": { by: Actor };
  "plan.signed": { version: number; settings: RepoSettings; baseline: Baseline; revision?: PlanRevision; by: Actor };
}
