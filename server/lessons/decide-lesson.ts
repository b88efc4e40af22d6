import { z } from "zod";
import { editFields } from "@/server/core/edit/edit-schemas";
import { mergeEdit } from "@/server/core/edit/merge-edit";
import { MillwrightError } from "@/server/core/errors";
import { adviceSchema, editableLessonSchema, type Lesson } from "@/server/core/library/lesson";
import type { Actor } from "@/server/core/team/actor";
import { prisma } from "@/server/platform/db/prisma";
import { changeLibrary } from "@/server/platform/log/change-library";

export const decisionSchema = z.object({
  projectId: z.string(),
  id: z.string(),
  decision: z.enum(["approved", "rejected", "edited"]),
  advice: adviceSchema.partial().optional(),
  ...editFields(editableLessonSchema.partial()),
});
export type LessonDecision = z.infer<typeof decisionSchema> & { actor: Actor };

/** Approves, rejects or rewords a lesson. An approval covers only the advice that the person saw or wrote. */
export function decideLesson({ actor: by, projectId, id, decision, advice, ...edit }: LessonDecision): Promise<void> {
  return changeLibrary(async (at) => {
    const row = await prisma().lesson.findFirst({ where: { projectId, id } });
    if (!row) throw new MillwrightError("not-found", `This project has no lesson "${id}".`);
    const current = row.state as unknown as Lesson;
    const merged = mergeEdit({
      ...edit,
      what: "this lesson",
      schema: editableLessonSchema,
      current,
      change: { ...(decision !== "rejected" && advice), ...(decision !== "edited" && { status: decision }) },
      restsOn: decision === "approved" ? ["text", "roles", "paths", "status"] : [],
    });
    const lesson = { ...current, ...merged };
    const approvedAt = decision === "approved" && !lesson.document ? (lesson.approvedAt ?? at) : null;
    const decided = decision === "edited" ? { edited: true } : { status: decision, decided: { by, at }, approvedAt };
    return [{ type: `lesson.${decision}`, data: { ...lesson, ...decided, by } }];
  });
}
