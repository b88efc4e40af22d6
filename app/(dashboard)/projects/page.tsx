"use client";

import { useQuery } from "@tanstack/react-query";
import { FolderGit2, FolderPlus, Plus } from "lucide-react";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { trpc } from "@/app/_lib/trpc";
import { useCommands } from "@/app/_lib/use-commands";
import { useCan } from "@/app/_lib/use-me";
import { useProjects } from "@/app/_lib/use-projects";
import { Avatar } from "@/app/_ui/avatar";
import { Badge } from "@/app/_ui/badge";
import { Button } from "@/app/_ui/button";
import { Dialog, useDialog } from "@/app/_ui/dialog";
import { Page } from "@/app/_ui/page-frame";
import { LoadedRows, Row } from "@/app/_ui/rows";
import { EmptyState } from "@/app/_ui/states";
import { AddProjectForm } from "./add-project-form";
import { NewProjectForm } from "./new-project-form";
import { STAGES } from "./stages";

function RunCounts({ projectId }: { projectId: string }): ReactNode {
  const groups = useQuery(trpc.analytics.runCounts.queryOptions()).data?.filter(
    (group) => group.projectId === projectId,
  );
  if (groups?.length === 0) return <span className="caption">No briefs yet</span>;
  return STAGES.map(({ statuses, counted, tone }) => {
    const count = groups?.reduce((sum, group) => sum + (statuses.includes(group.status) ? group.count : 0), 0);
    return (
      Boolean(count && counted) && (
        <Badge key={counted} tone={tone}>
          {count} {counted}
        </Badge>
      )
    );
  });
}

export default function ProjectsPage(): ReactNode {
  const router = useRouter();
  const [dialog, open] = useDialog();
  const mayAdd = useCan("manage-projects");
  const visit = (id: string): void => router.push(`/projects/${id}`);
  const add = (): void =>
    open(
      <Dialog title="Add a project">
        <AddProjectForm onAdded={visit} />
      </Dialog>,
    );
  const make = (): void =>
    open(
      <Dialog title="Make a new project" description="A repository with governance documents and green gates.">
        <NewProjectForm onMade={visit} />
      </Dialog>,
    );
  useCommands("Projects", [
    mayAdd && { label: "Add a project", icon: Plus, keys: "n", run: add },
    mayAdd && { label: "Make a new project", icon: FolderPlus, run: make },
  ]);
  const empty = (
    <EmptyState icon={FolderGit2} title="No projects yet">
      A project is a git repository that briefs are built in.{" "}
      {mayAdd ? "Add one by its URL or path, or make a new one." : "Ask an admin to add one, or to give you access."}
    </EmptyState>
  );
  return (
    <Page
      title="Projects"
      actions={
        mayAdd && (
          <>
            <Button icon={FolderPlus} onClick={make}>
              New project
            </Button>
            <Button variant="primary" icon={Plus} onClick={add}>
              Add project
            </Button>
          </>
        )
      }
    >
      <LoadedRows query={useProjects()} empty={empty}>
        {({ id, name, origin }) => (
          <Row
            key={id}
            href={`/projects/${id}`}
            lead={<Avatar name={name} className="size-8 rounded-lg text-xs" />}
            title={name}
            detail={origin}
          >
            <RunCounts projectId={id} />
          </Row>
        )}
      </LoadedRows>
      {dialog}
    </Page>
  );
}
