"use client";

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { trpc } from "@/app/_lib/trpc";
import { useCan } from "@/app/_lib/use-me";
import { Callout } from "@/app/_ui/callout";
import { Field, Input } from "@/app/_ui/inputs";
import { Loaded } from "@/app/_ui/states";
import { Part } from "../settings/part";
import { type Project, useProject } from "../use-project";
import { AutonomyForm } from "./autonomy-form";
import { ForgeForm } from "./forge-form";
import { ForgeWatch } from "./forge-watch";

const REFRESH_MS = 10_000;

function Connection({ project }: { project: Project }): ReactNode {
  const status = useQuery(trpc.forges.status.queryOptions({ projectId: project.id }, { refetchInterval: REFRESH_MS }));
  if (project.origin.startsWith("/"))
    return <Callout>This project is a local path, so it has no forge. A run ends as a branch there.</Callout>;
  return (
    <Loaded query={status}>
      {(known) => (
        <>
          <ForgeForm project={project} status={known} />
          {project.settings.forge && <ForgeWatch projectId={project.id} status={known} />}
        </>
      )}
    </Loaded>
  );
}

export default function ForgePage(): ReactNode {
  const project = useProject().query.data as Project;
  const { autonomy } = project.settings;
  if (!useCan("manage-projects")) return <Callout>Only an admin can change a project's settings.</Callout>;
  return (
    <div className="mx-auto grid w-full max-w-176 gap-8">
      <Connection project={project} />
      <AutonomyForm autonomy={autonomy} />
      <Part
        title="Limits on briefs"
        description="A brief beyond one goes to a person before any model is paid."
        read={({ number }) => ({
          settings: { briefCharacters: number("briefCharacters") ?? null, briefTasks: number("briefTasks") ?? null },
        })}
      >
        {({ settings: { briefCharacters, briefTasks } }) => (
          <div className="grid gap-4 sm:grid-cols-2">
            <Field label="Characters">
              <Input
                name="briefCharacters"
                type="number"
                min={1}
                placeholder="No limit"
                defaultValue={briefCharacters ?? ""}
              />
            </Field>
            <Field label="Unticked tasks">
              <Input name="briefTasks" type="number" min={1} placeholder="No limit" defaultValue={briefTasks ?? ""} />
            </Field>
          </div>
        )}
      </Part>
    </div>
  );
}
