"use client";

import { SquarePen } from "lucide-react";
import type { ReactNode } from "react";
import { useCan } from "@/app/_lib/use-me";
import { ButtonLink } from "@/app/_ui/button";
import { Page } from "@/app/_ui/page-frame";
import { Loaded } from "@/app/_ui/states";
import { NavTabs } from "@/app/_ui/tabs";
import { useProject } from "./use-project";

export default function ProjectLayout({ children }: { children: ReactNode }): ReactNode {
  const { projectId, query } = useProject();
  const mayFile = useCan("file-brief");
  const links = [
    { href: `/projects/${projectId}`, label: "Roadmap" },
    { href: `/projects/${projectId}/articles`, label: "Articles" },
    { href: `/projects/${projectId}/agents`, label: "Agents" },
    ...(useCan("manage-projects")
      ? [
          { href: `/projects/${projectId}/settings`, label: "Settings" },
          { href: `/projects/${projectId}/environment`, label: "Environment" },
          { href: `/projects/${projectId}/forge`, label: "Forge and autonomy" },
        ]
      : []),
  ];
  const actions = (
    <>
      <ButtonLink variant="ghost" href={`/runs?project=${projectId}`}>
        All runs
      </ButtonLink>
      {mayFile && (
        <ButtonLink variant="primary" icon={SquarePen} href={`/briefs/new?project=${projectId}`}>
          New brief
        </ButtonLink>
      )}
    </>
  );
  return (
    <Page
      title={query.data?.name ?? "Project"}
      crumbs={[{ href: "/projects", label: "Projects" }]}
      actions={query.data && actions}
      toolbar={!query.error && <NavTabs label="Project" links={links} />}
    >
      <Loaded query={query}>{() => children}</Loaded>
    </Page>
  );
}
