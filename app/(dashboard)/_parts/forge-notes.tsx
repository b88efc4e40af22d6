import { useQuery } from "@tanstack/react-query";
import { CircleDot, GitPullRequest, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { trpc } from "@/app/_lib/trpc";
import { Callout } from "@/app/_ui/callout";
import { NewTabLink } from "./text";

/** A run's issue and pull request, and what keeps it from merging by itself. */
export function ForgeNotes({ runId }: { runId: string }): ReactNode {
  const { data } = useQuery(trpc.forges.run.queryOptions({ runId }));
  if (!data) return null;
  const link = (Icon: LucideIcon, name: string, { url, number }: { url: string; number: number }): ReactNode => (
    <NewTabLink href={url} className="link flex items-center gap-1.5">
      <Icon className="size-3.5" /> {name} #{number}
    </NewTabLink>
  );
  return (
    <>
      {data.waiting && <Callout>The forge has not merged it yet. {data.waiting}</Callout>}
      {data.notByPolicy && <Callout>Lights out leaves this merge to a person. {data.notByPolicy}</Callout>}
      <div className="flex flex-wrap gap-4 empty:hidden">
        {data.pull && link(GitPullRequest, "Pull request", data.pull)}
        {data.issue && link(CircleDot, "Issue", data.issue)}
      </div>
    </>
  );
}
