import type { ReactNode } from "react";
import { type Inputs, trpcClient } from "@/app/_lib/trpc";
import { useCan } from "@/app/_lib/use-me";
import { Callout } from "@/app/_ui/callout";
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

/** The column of a tab that only an admin may use. `subject` names what the tab changes. */
export function AdminTab({ subject, children }: { subject: string; children: ReactNode }): ReactNode {
  if (!useCan("manage-projects")) return <Callout>Only an admin can change a project's {subject}.</Callout>;
  return <div className="mx-auto grid w-full max-w-176 gap-8">{children}</div>;
}
