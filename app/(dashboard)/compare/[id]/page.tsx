"use client";

import { useQuery } from "@tanstack/react-query";
import Link from "next/link";
import { useParams } from "next/navigation";
import type { ReactNode } from "react";
import { formatCount, formatDuration, formatUsd } from "@/app/_lib/format";
import { trpc } from "@/app/_lib/trpc";
import { Page } from "@/app/_ui/page-frame";
import { Loaded } from "@/app/_ui/states";
import { type Column, TableSection } from "@/app/_ui/table";
import type { Score } from "@/server/core/library/score-trials";
import { StatusBadge } from "../../_parts/status";
import { Code } from "../../_parts/text";

const FIGURES: Column<Score>[] = [
  { header: "Issues passed", numeric: true, cell: ({ merged, issues }) => `${merged} of ${issues}` },
  { header: "Attempts", numeric: true, cell: ({ attempts }) => attempts },
  { header: "Tokens", numeric: true, cell: ({ tokens }) => formatCount(tokens) },
  { header: "Cost", numeric: true, cell: ({ costUsd }) => formatUsd(costUsd) },
  { header: "Time", numeric: true, cell: ({ ms }) => formatDuration(ms) },
];

export default function ComparisonPage(): ReactNode {
  const { id } = useParams<{ id: string }>();
  const query = useQuery(
    trpc.comparisons.get.queryOptions(
      { id },
      { refetchInterval: ({ state }) => state.data?.trials.some(({ running }) => running) === true && 2_000 },
    ),
  );
  const badge = query.data?.trials.some(({ running }) => running) && <StatusBadge status="running" />;
  return (
    <Page title="Comparison" badge={badge} crumbs={[{ href: "/compare", label: "Compare" }]}>
      <Loaded query={query}>
        {({ variants, trials }) => (
          <>
            <TableSection
              title="Variants"
              description="Summed over the plans. All were built at once, so times include waiting for gate slots."
              items={variants.map((variant, index) => ({ ...variant, index }))}
              keyOf={({ index }) => index}
              columns={[
                { header: "Variant", className: "min-w-40", cell: ({ name }) => <Code>{name}</Code> },
                { header: "Plans passed", numeric: true, cell: ({ passed, plans }) => `${passed} of ${plans}` },
                ...FIGURES,
              ]}
            />
            <TableSection
              title="Each plan"
              items={trials}
              keyOf={({ runId }) => runId}
              columns={[
                {
                  header: "Plan",
                  className: "min-w-48",
                  cell: ({ runId, title, problem }) => (
                    <>
                      <Link href={`/runs/${runId}`} prefetch={false} className="link">
                        {title}
                      </Link>
                      {problem && <p className="wrap-anywhere line-clamp-2 caption">{problem}</p>}
                    </>
                  ),
                },
                { header: "Variant", className: "min-w-40", cell: ({ variant }) => <Code>{variant}</Code> },
                {
                  header: "Result",
                  cell: ({ running, passed }) => (
                    <StatusBadge status={running ? "running" : passed ? "passed" : "failed"} />
                  ),
                },
                ...FIGURES,
              ]}
            />
          </>
        )}
      </Loaded>
    </Page>
  );
}
