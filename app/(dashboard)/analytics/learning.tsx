import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { formatPercent, plural, sentence } from "@/app/_lib/format";
import { trpc } from "@/app/_lib/trpc";
import { TableSection } from "@/app/_ui/table";
import { BarSection, countBars } from "./charts";

export function Learning(period: { projectId?: string; days: number }): ReactNode {
  const { data } = useQuery(trpc.lessons.learning.queryOptions(period, { placeholderData: keepPreviousData }));
  if (!data || data.decided + data.categories.length + data.lessons.length === 0) return null;
  const days = data.days.flatMap(({ day, rate, repeated, decided }) =>
    rate === null ? [] : [{ name: day, value: rate, text: formatPercent(rate), detail: `${repeated} of ${decided}` }],
  );
  const categories = countBars(data.categories, sentence);
  return (
    <>
      <div className="grid gap-x-4 gap-y-8 lg:grid-cols-2">
        <BarSection
          title={`Same-mistake rate: ${formatPercent(data.rate)}`}
          description={`${data.repeated} of ${plural(data.decided, "decided finding")} matched an approved lesson.`}
          bars={days}
          empty="No finding was decided."
        />
        <BarSection
          title="Mistakes by category"
          description="Failed attempts and confirmed findings."
          bars={categories}
          empty="No mistake was classified."
        />
      </div>
      <TableSection
        title="Approved lessons"
        description="Since each was approved. A recurrence is an issue in which its mistake was made again."
        empty="No lesson has been approved."
        items={data.lessons}
        keyOf={({ id }) => id}
        columns={[
          { header: "Lesson", cell: ({ text }) => <span className="wrap-anywhere line-clamp-2">{text}</span> },
          { header: "Project", className: "max-sm:hidden", cell: ({ project }) => project },
          { header: "Uses", numeric: true, cell: ({ uses }) => uses },
          { header: "Recurrences", numeric: true, cell: ({ recurrences }) => recurrences },
        ]}
      />
    </>
  );
}
