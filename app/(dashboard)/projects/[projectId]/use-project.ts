import { useQuery } from "@tanstack/react-query";
import { useParams } from "next/navigation";
import { type Outputs, trpc } from "@/app/_lib/trpc";
import type { Query } from "@/app/_ui/states";

export type ProjectDetails = Outputs["projects"]["get"];

/** The project that the address names. */
export function useProjectQuery(): Query<ProjectDetails> {
  const { projectId } = useParams<{ projectId: string }>();
  return useQuery(trpc.projects.get.queryOptions({ projectId }));
}

/** For pages under a project's layout, which renders none until it has the project. */
export function useProject(): ProjectDetails {
  return useProjectQuery().data as ProjectDetails;
}
