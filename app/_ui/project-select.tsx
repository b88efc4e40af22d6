import { useQuery } from "@tanstack/react-query";
import type { ComponentProps, ReactNode } from "react";
import { trpc } from "@/app/_lib/trpc";
import { Select } from "./inputs";

/** One of the projects that the person sees, or, unless one is `required`, "" for all. */
export function ProjectSelect({ except, ...props }: ComponentProps<typeof Select> & { except?: string }): ReactNode {
  const { data: projects = [] } = useQuery(trpc.projects.list.queryOptions());
  const options = projects
    .filter(({ id }) => id !== except)
    .map(({ id, name, origin }): [string, string] => {
      const ambiguous = projects.some((other) => other.name === name && other.id !== id);
      return [id, ambiguous ? `${name} (${origin})` : name];
    });
  return (
    <Select aria-label="Project" options={options} {...props}>
      {!props.required && <option value="">All projects</option>}
    </Select>
  );
}
