import { type Distillation, mergeLessons } from "@/server/core/library/merge-lessons";
import { changeLibrary } from "@/server/platform/log/change-library";
import { newId } from "@/server/platform/new-id";
import { unreadMistakes } from "./classify-mistakes";
import { readLessons } from "./read-lessons";

/** Merges with the lessons as they are now, which another scribe or a person may have changed meanwhile. */
export function recordDistillation(options: {
  runId: string;
  projectId: string;
  distillation: Distillation;
}): Promise<void> {
  const { runId, projectId, distillation } = options;
  return changeLibrary(async (at) => {
    const [existing, unread] = await Promise.all([readLessons(projectId), unreadMistakes(runId)]);
    const { lessons, mistakes } = mergeLessons({ existing, unread, distillation, newId, at });
    return [
      ...lessons.map((data) => ({ type: "lesson.distilled" as const, data })),
      ...mistakes.map((data) => ({ type: "mistake.classified" as const, data })),
    ];
  });
}
