"use client";

import { useQuery } from "@tanstack/react-query";
import { Archive, Copy, Download, History, Pencil } from "lucide-react";
import Link from "next/link";
import { useParams, useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { saveMarkdown } from "@/app/_lib/save-markdown";
import { act, type Outputs, trpc, trpcClient } from "@/app/_lib/trpc";
import { useCan } from "@/app/_lib/use-me";
import { useUrlState } from "@/app/_lib/use-url-state";
import { Badge } from "@/app/_ui/badge";
import { Button } from "@/app/_ui/button";
import { Card, Section } from "@/app/_ui/card";
import { Page } from "@/app/_ui/page-frame";
import { Row, RowsSection } from "@/app/_ui/rows";
import { Loaded } from "@/app/_ui/states";
import { Segmented } from "@/app/_ui/tabs";
import { Time } from "@/app/_ui/time";
import { ActionButtons } from "../../_parts/acts";
import { Facts, Verbatim } from "../../_parts/text";
import { TextChanges } from "../../_parts/text-changes";
import { AgentEditor } from "../agent-editor";

type Details = Outputs["agents"]["get"];

function Agent({ details: { versions, archived, projects } }: { details: Details }): ReactNode {
  const router = useRouter();
  const manages = useCan("manage-agents");
  const [editing, setEditing] = useState(false);
  const [chosen, choose] = useUrlState("version");
  const [view, setView] = useUrlState("view", "text");
  const [current] = versions;
  const shown = versions.find(({ number }) => String(number) === chosen) ?? current;
  if (!current || !shown) return null;
  const { name, number, builtIn, text, agent } = shown;
  const isCurrent = shown === current && !archived;
  const previous = versions[versions.indexOf(shown) + 1];

  if (editing) {
    const saved = (as: string): void => {
      setEditing(false);
      router.push(`/agents/${as}`);
    };
    return <AgentEditor text={current.text} onSaved={saved} onCancel={() => setEditing(false)} />;
  }
  const editable = manages && isCurrent && !builtIn;
  const archive = (): void => act(trpcClient.agents.archive.mutate({ name }), "Archived");
  const rollBack = (): void => {
    const request = trpcClient.agents.rollBack.mutate({
      name,
      number,
      shown: archived ? undefined : { text: current.text },
    });
    act(
      request.then(() => choose("")),
      "Rolled back",
    );
  };
  const actions = [
    { label: "Export", icon: Download, run: () => saveMarkdown({ fileName: "AGENT.md", markdown: text }) },
    manages && isCurrent && { label: "Copy", icon: Copy, run: () => router.push(`/agents/new?from=${name}`) },
    editable && { label: "Archive", icon: Archive, run: archive },
    editable && { label: "Edit", icon: Pencil, primary: true, run: () => setEditing(true) },
    manages && !isCurrent && { label: `Roll back to version ${number}`, icon: History, primary: true, run: rollBack },
  ];
  const works = projects.map(({ projectId, project }) => (
    <Link key={projectId} href={`/projects/${projectId}/agents`} className="link mr-2">
      {project}
    </Link>
  ));
  const views = { text: "Text", changes: `Changes since ${previous?.number}` };
  return (
    <>
      <div className="flex flex-wrap items-start gap-2">
        <Facts
          className="min-w-0 flex-1 basis-72"
          facts={[
            ["Does", agent.description],
            ["Model", agent.model ?? "The role's"],
            ["Works on", !builtIn && (works.length > 0 ? works : "No project")],
          ]}
        />
        <ActionButtons size="sm" actions={actions} />
      </div>
      <Section
        title={builtIn ? `Version ${shown.version}` : `Version ${number}`}
        actions={previous && <Segmented label="View" value={view} onChange={setView} options={views} />}
      >
        {previous && view === "changes" ? (
          <Card className="overflow-hidden py-1">
            <TextChanges before={previous.text} after={text} />
          </Card>
        ) : (
          <Verbatim className="max-h-none">{text}</Verbatim>
        )}
      </Section>
      {!builtIn && (
        <RowsSection title="Versions">
          {versions.map((each) => (
            <Row
              key={each.number}
              title={`Version ${each.number}`}
              detail={[each.version, each.byName, each.restores && `restores version ${each.restores}`]
                .filter(Boolean)
                .join(" · ")}
            >
              {each === current && !archived && <Badge tone="success">Current</Badge>}
              {each.at && <Time at={each.at} className="caption" />}
              <Button size="sm" disabled={each === shown} onClick={() => choose(String(each.number))}>
                Show
              </Button>
            </Row>
          ))}
        </RowsSection>
      )}
    </>
  );
}

export default function AgentPage(): ReactNode {
  const { name } = useParams<{ name: string }>();
  const query = useQuery(trpc.agents.get.queryOptions({ name }));
  const mark = query.data?.archived ? "Archived" : query.data?.versions[0]?.builtIn && "Built in";
  return (
    <Page title={name} crumbs={[{ href: "/agents", label: "Agents" }]} badge={mark && <Badge>{mark}</Badge>}>
      <Loaded query={query}>{(details) => <Agent details={details} />}</Loaded>
    </Page>
  );
}
