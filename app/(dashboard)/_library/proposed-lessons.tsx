import { useQuery } from "@tanstack/react-query";
import { GraduationCap } from "lucide-react";
import type { ReactNode } from "react";
import { plural } from "@/app/_lib/format";
import { trpc } from "@/app/_lib/trpc";
import { useQuestion } from "../_parts/acts";
import { Fold } from "../_parts/text";
import { LessonCard } from "./lesson-card";

/** No run waits for a lesson, so the inbox keeps lessons folded above the items that runs do wait for. */
export function ProposedLessons({ projectId, open }: { projectId?: string; open: boolean }): ReactNode {
  const { data: lessons = [] } = useQuery(
    trpc.lessons.list.queryOptions({ projectId, status: "proposed" }, { refetchInterval: 10_000 }),
  );
  const [dialog, ask] = useQuestion();
  const summary = (
    <>
      <GraduationCap className="text-accent" />
      <span className="font-medium">{plural(lessons.length, "proposed lesson")}</span>
    </>
  );
  return (
    <>
      {lessons.length > 0 && (
        <div className="max-h-[60dvh] shrink-0 overflow-y-auto border-b">
          <Fold summary={summary} open={open} className="h-10 px-4">
            <div className="grid max-w-3xl grid-cols-1 gap-3 px-4 pb-4">
              {lessons.map((lesson) => (
                <LessonCard key={lesson.id} lesson={lesson} ask={ask} />
              ))}
            </div>
          </Fold>
        </div>
      )}
      {dialog}
    </>
  );
}
