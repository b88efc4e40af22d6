import type { ReactNode } from "react";
import { type Inputs, trpcClient } from "@/app/_lib/trpc";
import { EditSection } from "@/app/_ui/edit-form";
import type { Fields } from "@/app/_ui/form";
import { type ProjectDetails, useProject } from "../use-project";

export interface PartProps {
  title: string;
  description?: string;
  read: (fields: Fields, shown: ProjectDetails) => Omit<Inputs["projects"]["update"], "projectId">;
  children: (shown: ProjectDetails) => ReactNode;
}

/** A form that saves some of the project's settings. */
export function Part({ read, ...section }: PartProps): ReactNode {
  const project = useProject();
  const projectId = project.id;
  return (
    <EditSection
      {...section}
      saved={project}
      send={(fields, edit) => trpcClient.projects.update.mutate({ projectId, ...read(fields, edit.shown), ...edit })}
    />
  );
}
