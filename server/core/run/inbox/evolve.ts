import type { Actor } from "@/server/core/team/actor";
import type { Reducers } from "../state";

export interface HostEventData {
  /** `recheck` is what is found out afresh about the base: all of it, or only what its gates show. */
  "host.allowed": { host: string; recheck: "survey" | "gates" | null; by: Actor };
}

export const hostReducers: Reducers<HostEventData> = {
  "host.allowed": (run, { recheck }) => {
    if (!recheck) return;
    // Settings that the set-up agent found to work rest on the baseline as it was.
    if (run.setupAgent?.outcome?.how !== "mended") {
      run.baseline = null;
      if (!run.signed) delete run.setupAgent;
    }
    if (recheck === "survey") run.readiness = run.survey = null;
    for (const plan of run.plans.slice(run.signed?.version ?? 0)) plan.baseline = null;
  },
};
