import { z } from "zod";
import { type ArticleDraft, articleSchema } from "@/server/core/library/article";
import type { Lesson, Mistake } from "@/server/core/library/lesson";
import { type Distillation, distillationSchema } from "@/server/core/library/merge-lessons";
import type { Taxonomy } from "@/server/core/library/taxonomy";
import type { Contract } from "@/server/core/run/plan/contract";
import type { AgentTask } from "../task";
import { filesSection } from "./repository-map";
import { bullets, contractSection, READ_ONLY_TOOLS, section } from "./sections";

interface LessonsInput {
  taxonomy: Taxonomy;
  existing: Lesson[];
  contracts: Contract[];
  mistakes: Mistake[];
}

function unknownNames({ taxonomy, existing, mistakes }: LessonsInput, answer: Distillation): string[] {
  const unknown = (what: string, given: (string | null | undefined)[], known: string[]): string[] =>
    given.filter((name) => name && !known.includes(name)).map((name) => `There is no ${what} "${name}".`);
  const idsOf = (all: { id: string }[]): string[] => all.map(({ id }) => id);
  const namedMistakes = [...idsOf(answer.mistakes), ...answer.lessons.flatMap(({ evidence }) => evidence)];
  const namedCategories = [...answer.mistakes, ...answer.lessons].map(({ category }) => category);
  const namedLessons = answer.lessons.map(({ sameAs }) => sameAs);
  return [
    ...unknown("mistake", namedMistakes, idsOf(mistakes)),
    ...unknown("category", namedCategories, Object.keys(taxonomy.categories)),
    ...unknown("lesson", namedLessons, idsOf(existing)),
  ];
}

function mistakeSection({ id, kind, issueKey, category, summary }: Mistake): string {
  const facts = `Kind: ${kind}. Issue: ${issueKey ?? "none"}. Category so far: ${category}.`;
  return section("mistake", `${facts}\n${summary}`, id);
}

export function lessonsTask(input: LessonsInput): AgentTask<Distillation> {
  const categories = Object.entries(input.taxonomy.categories).map(([name, { meaning }]) => `${name}: ${meaning}`);
  const existing = input.existing.map(
    ({ id, status, document, paths, text }) => `${id} (${[status, document ?? [], paths].flat().join(", ")}): ${text}`,
  );
  return {
    role: "scribe",
    material: [
      section("taxonomy", bullets(categories)),
      section("existing-lessons", bullets(existing)),
      ...input.contracts.map(contractSection),
      ...input.mistakes.map(mistakeSection),
    ],
    request: "Distil lessons from these mistakes, and call submit_lessons.",
    workingTools: READ_ONLY_TOOLS,
    endings: [
      {
        name: "submit_lessons",
        description: "Submit the lessons, and the categories that you correct. No lesson at all is a fine answer.",
        schema: distillationSchema,
        check: (answer: Distillation) => unknownNames(input, answer),
      },
    ],
  };
}

const articlesSchema = z.object({ articles: z.array(articleSchema).max(12) });

export function articlesTask(brief: string, files: string[]): AgentTask<{ articles: ArticleDraft[] }> {
  return {
    role: "scribe",
    material: [filesSection(files), section("brief", brief)],
    request: "Write this project's first articles, and call submit_articles.",
    workingTools: READ_ONLY_TOOLS,
    endings: [{ name: "submit_articles", description: "Submit the articles.", schema: articlesSchema }],
  };
}
