import { z } from "zod";
import { GOVERNANCE_DOCUMENTS } from "@/server/core/settings/repo-settings";
import { adviceSchema, type Lesson, type Mistake } from "./lesson";

const ALIKE = 0.7;
const FILLER = new Set("a an and are as at be by for from in is it its of on or so that the this to with".split(" "));
const NEGATIONS = /\b(?:not|never|no|avoid)\b|n['’]t\b/gi;

/** What the scribe makes of a run's mistakes. */
export const distillationSchema = z.object({
  mistakes: z.array(z.object({ id: z.string(), category: z.string() })).default([]),
  lessons: z
    .array(
      adviceSchema.extend({
        category: z.string(),
        evidence: z.array(z.string()).min(1).describe("The ids of the mistakes that it would have prevented"),
        sameAs: z.string().nullish().describe("The id of an existing lesson, if that says the same"),
        document: z
          .enum(GOVERNANCE_DOCUMENTS)
          .nullish()
          .describe("Only to propose a change to this governance document; `text` then says what to add or replace"),
      }),
    )
    .max(20),
});
export type Distillation = z.infer<typeof distillationSchema>;

function wordsOf(text: string): Set<string> {
  const words =
    text
      .toLowerCase()
      .replace(NEGATIONS, "")
      .match(/[\p{L}\p{N}]+/gu) ?? [];
  return new Set(words.filter((word) => !FILLER.has(word)).map((word) => word.replace(/(?<=...)(ing|ed|s)$/, "")));
}

/** Catches a rewording that the scribe took for news. Advice and its opposite share their words, and are not alike. */
export function areAlike(a: string, b: string): boolean {
  const [x, y] = [wordsOf(a), wordsOf(b)];
  const shared = [...x].filter((word) => y.has(word)).length;
  const negations = (text: string): number => text.match(NEGATIONS)?.length ?? 0;
  return negations(a) === negations(b) && shared / (x.size + y.size - shared) >= ALIKE;
}

function widen(lesson: Lesson, { roles, paths }: Pick<Lesson, "roles" | "paths">): Lesson {
  const everywhere = lesson.paths.length === 0 || paths.length === 0;
  return {
    ...lesson,
    roles: [...new Set([...lesson.roles, ...roles])],
    paths: everywhere ? [] : [...new Set([...lesson.paths, ...paths])].slice(0, 50),
  };
}

/**
 * The lessons and mistakes that change. A lesson that a person has edited or decided on only gains evidence: it stays
 * as they left it, and what they rejected is not proposed again.
 */
export function mergeLessons(options: {
  existing: readonly Lesson[];
  unread: readonly Mistake[];
  distillation: Distillation;
  newId: () => string;
  at: number;
}): { lessons: Lesson[]; mistakes: Mistake[] } {
  const { existing, unread, distillation, newId, at } = options;
  const lessons = new Map(existing.map((lesson) => [lesson.id, lesson]));
  const categories = new Map(distillation.mistakes.map(({ id, category }) => [id, category]));
  const mistakes = unread.map((each) => ({ ...each, read: true, category: categories.get(each.id) ?? each.category }));

  for (const { sameAs, evidence, document = null, ...candidate } of distillation.lessons) {
    const causes = mistakes.filter(({ id }) => evidence.includes(id));
    const projectId = causes[0]?.projectId;
    if (!projectId) continue;
    const peers = [...lessons.values()].filter((lesson) => lesson.document === document);
    const same = peers.find(({ id }) => id === sameAs) ?? peers.find(({ text }) => areAlike(text, candidate.text));
    const fresh = { ...candidate, projectId, document, decided: null, approvedAt: null, evidence: 0, at };
    const lesson: Lesson = same ?? { ...fresh, id: newId(), status: "proposed" as const };
    const merged = lesson.status === "proposed" && !lesson.edited ? widen(lesson, candidate) : lesson;
    const news = causes.filter(({ lessonIds }) => !lessonIds.includes(lesson.id));
    lessons.set(lesson.id, { ...merged, evidence: lesson.evidence + news.length });
    for (const cause of news) {
      cause.lessonIds = [...cause.lessonIds, lesson.id];
      if ((lesson.approvedAt ?? Infinity) <= cause.at) cause.repeats = [...cause.repeats, lesson.id];
    }
  }
  const unchanged = new Set(existing);
  return { lessons: [...lessons.values()].filter((lesson) => !unchanged.has(lesson)), mistakes };
}
