import type { Actor, Remark } from "@/server/core/team/actor";
import { must } from "../lookup";
import type { Reducers, Run } from "../state";
import { openAmendments } from "./lookup";
import type { Amendment, Question } from "./state";

export interface QuestionEventData {
  "question.asked": Pick<Question, "issue" | "during" | "text" | "choices" | "leftToAgent">;
  "question.answered": { id: string; answer: string; by: Actor };
}

export function recordAmendment(run: Run, said: Omit<Amendment, "id" | "carriedOut" | "dropped">): string {
  const id = `A${run.amendments.length + 1}`;
  run.amendments.push({ ...said, id, carriedOut: false, dropped: null });
  return id;
}

export function carryOutAmendments(run: Run, issue: string | null): void {
  for (const amendment of openAmendments(run, issue)) amendment.carriedOut = true;
}

export function dropAmendments(run: Run, issue: string | null, remark: Remark): void {
  for (const amendment of openAmendments(run, issue)) amendment.dropped = { ...remark };
}

export function restoreAmendments(run: Run, issue: string): void {
  for (const amendment of run.amendments) if (amendment.issue === issue) amendment.dropped = null;
}

export const questionReducers: Reducers<QuestionEventData> = {
  "question.asked": (run, asked, at) => {
    run.questions.push({ ...asked, id: `Q${run.questions.length + 1}`, at, answer: null });
  },
  "question.answered": (run, { id, answer: text, by }, at) => {
    const question = must(
      run.questions.find((each) => each.id === id),
      "such question",
    );
    question.answer = recordAmendment(run, {
      kind: "answer",
      issue: question.issue,
      question: question.text,
      text,
      by,
      at,
    });
  },
};
