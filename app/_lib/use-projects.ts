import { useQuery } from "@tanstack/react-query";
import type { Query } from "@/app/_ui/states";
import { type Outputs, trpc } from "./trpc";

/** The projects that the person sees. */
export function useProjects(): Query<Outputs["projects"]["list"]> {
  return useQuery(trpc.projects.list.queryOptions());
}
