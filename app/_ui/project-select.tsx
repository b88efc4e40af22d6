import { useQuery } from "@tanstack/react-query";
import type { ComponentProps, ReactNode } from "react";
import { trpc } from "@/app/_lib/trpc";
import { Select } from "./inputs";

/** One of the projects that the person sees, or "" for all. */
export function ProjectSelect(props: ComponentProps<typeof Select>): ReactNode {
  const { data: projects } = useQuery(trpc.projects.list.queryOptions());
  return (
    <Select aria-label="Project" {...props}>
      <option value="">All projects</option>
      {projects?.map(({ id, name }) => (
        <option key={id} value={id}>
          {name}
        </option>
      ))}
    </Select>
  );
}
