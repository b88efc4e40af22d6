import { useQuery } from "@tanstack/react-query";
import { useParams } from "next/navigation";
import { type Outputs, trpc } from "@/app/_lib/trpc";
import type { Query } from "@/app/_ui/states";

export type ProjectDetails = Outputs["projects"]["get"];

/** The project that the address names. */
export function useProject(): { projectId: string; query: Query<ProjectDetails> } {
  const { projectId } = useParams<{ projectId: string }>();
  return { projectId, query: useQuery(trpc.projects.get.queryOptions({ projectId })) };
}
