import type { ReactNode } from "react";
import { type Inputs, trpcClient } from "@/app/_lib/trpc";
import { EditSection } from "@/app/_ui/edit-form";
import type { Fields } from "@/app/_ui/form";
import { type Project, useProject } from "../use-project";

export interface PartProps {
  title: string;
  description?: string;
  read: (fields: Fields, shown: Project) => Omit<Inputs["projects"]["update"], "projectId">;
  children: (shown: Project) => ReactNode;
}

/** A form that saves some of the project's settings. */
export function Part({ read, ...section }: PartProps): ReactNode {
  const { projectId, query } = useProject();
  return (
    <EditSection
      {...section}
      saved={query.data as Project}
      send={(fields, edit) => trpcClient.projects.update.mutate({ projectId, ...read(fields, edit.shown), ...edit })}
    />
  );
}
