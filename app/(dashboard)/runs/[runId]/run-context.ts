import { createContext, use } from "react";
import type { LiveRun } from "@/server/views/live-run";
import type { FindingScope } from "../../_parts/finding-card";
import type { RunStore } from "./run-store";

interface RunContextValue extends LiveRun {
  runId: string;
  store: RunStore;
}

export const RunContext = createContext<RunContextValue | null>(null);

/** For pages under a run's layout, which renders none until it has the run. */
export function useRun(): RunContextValue {
  return use(RunContext) as RunContextValue;
}

export function useFindingScope(): FindingScope {
  const { runId, head, issues } = useRun();
  const keys = Object.values(issues).flatMap(({ key, status }) => (status === "dropped" ? [] : key));
  return { runId, issues: head.endedAt ? null : keys };
}
