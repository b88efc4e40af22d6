import type { Cause } from "@/server/core/check/cause";
import type { Triage } from "@/server/core/run/plan/brief";

/** What code makes of a brief, before any model is paid. */
export interface Readiness {
  verdict: "ready" | "enriched" | "blocked" | "beyond-limits";
  /** What is added to a thin brief, or why a person is needed. */
  text: string;
  /** What a failed set-up printed of its cause. It never goes to the forge. */
  output: string;
  cause?: Cause;
  /** The forge's issues that must be closed first. */
  waitsFor: number[];
}

type WithReadiness = { readiness: Readiness | null };

export function isReady({ readiness }: WithReadiness): boolean {
  return readiness?.verdict === "ready" || readiness?.verdict === "enriched";
}

/** The brief as the triager and the planner get it. */
export function enrichedBrief({ brief, readiness }: WithReadiness & { brief: string }): string {
  return readiness?.verdict === "enriched" ? `${brief}\n\n${readiness.text}` : brief;
}

/** What a person is asked before the plan: by the readiness check, or else by triage. */
export function openQuestion(run: WithReadiness & { triage: Triage | null }): { title: string; text: string } | null {
  const { readiness, triage } = run;
  if (readiness && !isReady(run)) {
    const title = readiness.verdict === "blocked" ? "The brief is blocked" : "The brief is beyond the project's limits";
    return { title, text: readiness.text };
  }
  if (!triage || triage.verdict === "accept") return null;
  return { title: triage.verdict === "ask" ? "Answer a question" : "Triage rejected the brief", text: triage.reason };
}
