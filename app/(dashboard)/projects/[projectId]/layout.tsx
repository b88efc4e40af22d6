"use client";

import { SquarePen } from "lucide-react";
import { useParams } from "next/navigation";
import type { ReactNode } from "react";
import { useCan } from "@/app/_lib/use-me";
import { type Destination, useAllowed } from "@/app/_shell/navigation";
import { ButtonLink } from "@/app/_ui/button";
import { Page } from "@/app/_ui/page-frame";
import { Loaded } from "@/app/_ui/states";
import { NavTabs } from "@/app/_ui/tabs";
import { useProjectQuery } from "./use-project";

const TABS: Destination[] = [
  { href: "", label: "Roadmap" },
  { href: "/check", label: "Check" },
  { href: "/articles", label: "Articles" },
  { href: "/agents", label: "Agents" },
  { href: "/settings", label: "Settings", permission: "manage-projects" },
  { href: "/environment", label: "Environment", permission: "manage-projects" },
  { href: "/forge", label: "Forge and autonomy", permission: "manage-projects" },
];

export default function ProjectLayout({ children }: { children: ReactNode }): ReactNode {
  const { projectId } = useParams<{ projectId: string }>();
  const query = useProjectQuery();
  const mayFile = useCan("file-brief");
  const links = useAllowed(TABS).map(({ href, label }) => ({ href: `/projects/${projectId}${href}`, label }));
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
      <Loaded query={query}>{children}</Loaded>
    </Page>
  );
}
