import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Workflow } from "lucide-react";
import { useRouter } from "next/navigation";
import { trpc } from "@/app/_lib/trpc";
import type { Command } from "@/app/_lib/use-commands";

/** A command for each of the latest runs whose title holds `search`. */
export function useFoundRuns(search: string): Command[] {
  const router = useRouter();
  const { data } = useQuery(
    trpc.views.runs.queryOptions({ search, limit: 8 }, { enabled: search !== "", placeholderData: keepPreviousData }),
  );
  const runs = search ? (data?.items ?? []) : [];
  return runs.map(({ id, title }) => ({ id, label: title, icon: Workflow, run: () => router.push(`/runs/${id}`) }));
}
