import type { Actor } from "@/server/core/actor";
import { MillwrightError } from "@/server/core/errors";
import type { Advice, Lesson } from "@/server/core/library/lesson";
import { prisma } from "@/server/platform/db/prisma";
import { changeLibrary } from "@/server/platform/log/change-library";

/**
 * Approves, rejects or rewords a lesson. `advice` is what the person saw or wrote, so an approval never covers roles
 * or paths that the scribe added meanwhile.
 */
export function decideLesson(options: {
  actor: Actor;
  projectId: string;
  id: string;
  decision: "approved" | "rejected" | "edited";
  advice: Advice;
}): Promise<void> {
  const { actor: by, projectId, id, decision, advice } = options;
  return changeLibrary(async (at) => {
    const row = await prisma().lesson.findFirst({ where: { projectId, id } });
    if (!row) throw new MillwrightError("not-found", `This project has no lesson "${id}".`);
    const lesson = { ...(row.state as unknown as Lesson), ...advice };
    const approvedAt = decision === "approved" && !lesson.document ? (lesson.approvedAt ?? at) : null;
    const decided = decision === "edited" ? {} : { status: decision, decided: { by, at }, approvedAt };
    return [{ type: `lesson.${decision}`, data: { ...lesson, ...decided, by } }];
  });
}
