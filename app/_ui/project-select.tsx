import { useQuery } from "@tanstack/react-query";
import type { ComponentProps, ReactNode } from "react";
import { trpc } from "@/app/_lib/trpc";
import { Select } from "./inputs";

/** One of the projects that the person sees, or, unless one is `required`, "" for all. */
export function ProjectSelect({ except, ...props }: ComponentProps<typeof Select> & { except?: string }): ReactNode {
  const { data: projects } = useQuery(trpc.projects.list.queryOptions());
  return (
    <Select aria-label="Project" {...props}>
      {!props.required && <option value="">All projects</option>}
      {projects
        ?.filter(({ id }) => id !== except)
        .map(({ id, name, origin }) => (
          <option key={id} value={id}>
            {projects.some((other) => other.name === name && other.id !== id) ? `${name} (${origin})` : name}
          </option>
        ))}
    </Select>
  );
}
