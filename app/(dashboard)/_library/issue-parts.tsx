import { useQuery } from "@tanstack/react-query";
import Link from "next/link";
import type { ReactNode } from "react";
import { trpc } from "@/app/_lib/trpc";
import { Section } from "@/app/_ui/card";
import { Markdown } from "@/app/_ui/markdown";
import type { Issue } from "@/server/core/run/issues/state";
import { Facts, FoldCard } from "../_parts/text";

const WHILE_OPEN = { refetchInterval: 5_000 };

/** The agents of one attempt, each in the version that it ran. */
export function AgentsUsed({ attempt, ...issue }: { runId: string; issue: string; attempt: number }): ReactNode {
  const { data = [] } = useQuery(trpc.agents.used.queryOptions(issue, WHILE_OPEN));
  const links = data
    .filter((used) => used.attempt === attempt)
    .map(({ name, number, version }) =>
      name ? (
        <Link key={version} href={`/agents/${name}?version=${number}`} className="link mr-2">
          {name} {number ? `version ${number}` : version}
        </Link>
      ) : (
        <span key={version} className="mr-2">
          an earlier built-in agent, {version}
        </span>
      ),
    );
  return links.length > 0 && <Facts className="text-xs" facts={[["Agents", links]]} />;
}

/** What an issue's coder is told besides its contract. */
export function IssueKnowledge({ runId, issue: { contract, notes = [] } }: { runId: string; issue: Issue }): ReactNode {
  const { data: articles = [] } = useQuery(trpc.articles.linked.queryOptions({ runId, issue: contract.key }));
  if (articles.length + notes.length === 0) return null;
  const links = articles.map(({ projectId, slug, title }) => (
    <Link key={slug} href={`/projects/${projectId}/articles?article=${slug}`} className="link mr-2">
      {title}
    </Link>
  ));
  return (
    <Section title="For its coder" description="The reviewer gets none of this.">
      {links.length > 0 && <Facts facts={[["Articles", links]]} />}
      {notes.map(({ role, text }) => (
        <FoldCard key={role} summary={<span className="font-medium">The {role}'s notes</span>}>
          <Markdown>{text}</Markdown>
        </FoldCard>
      ))}
    </Section>
  );
}
