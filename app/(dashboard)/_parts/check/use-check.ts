import { useQuery } from "@tanstack/react-query";
import { trpc } from "@/app/_lib/trpc";
import type { Query } from "@/app/_ui/states";
import type { ProjectCheck } from "@/server/checks/stored-check";

export const RUNNING_MS = 1_000;
/** Someone else may start one. */
const IDLE_MS = 5_000;

export function useCheck(projectId: string): Query<ProjectCheck | null> {
  return useQuery(
    trpc.checks.get.queryOptions(
      { projectId },
      { refetchInterval: ({ state }) => (state.data?.status === "running" ? RUNNING_MS : IDLE_MS) },
    ),
  );
}
