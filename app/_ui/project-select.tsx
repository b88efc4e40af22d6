import type { ReactNode } from "react";
import { useProjects } from "@/app/_lib/use-projects";
import { Select, type SelectProps } from "./inputs";

/** One of the projects that the person sees, or, unless one is `required`, "" for all. */
export function ProjectSelect({ except, ...props }: SelectProps & { except?: string }): ReactNode {
  const { data: projects = [] } = useProjects();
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
