import { isReady, openQuestion } from "@/server/core/readiness/readiness";
import type { Actor } from "@/server/core/team/actor";
import { event, type RunEvent } from "../events";
import type { AnswerEffect } from "../plan/evolve";
import { refuse } from "../refuse";
import type { Run } from "../state";
import { openQuestions, spellOutAnswer } from "./questions";
import type { Question } from "./state";

/** The check that asked the question is made again, unless the answer overrules it. */
export function decideAnswer(run: Run, overrule: boolean): AnswerEffect {
  const { text: question } = openQuestion(run) ?? refuse("The run has no open question.");
  if (isReady(run)) return { question, effect: overrule ? "accept" : "triage-again" };
  // Whatever unblocked the brief has probably moved the default branch.
  return { question, effect: overrule ? "ready" : "survey-again" };
}

function questionNamed(run: Run, name: string | null | undefined): Question | undefined {
  const open = openQuestions(run);
  if (!name && open.length > 1)
    refuse(
      `Say which question you answer: ${open.map(({ id, issue }) => `${id} (${issue ?? "planner"})`).join(", ")}.`,
    );
  if (!name) return open[0];
  const named = open.find(({ id, issue }) => id === name.toUpperCase() || issue === name);
  if (named) return named;
  const answer = run.questions.find(({ id }) => id === name.toUpperCase())?.answer;
  const first = run.amendments.find(({ id }) => id === answer);
  return refuse(first ? `${first.by.name} has already answered that: ${first.text}` : `No question ${name} is open.`);
}

/** `question` is the id of an agent's question, or the key of its issue. It is needed only where several are open. */
export function answerQuestion(
  run: Run,
  given: { answer: string; question?: string | null; overrule?: boolean; by: Actor },
): RunEvent[] {
  const { answer, overrule = false, by } = given;
  const question = questionNamed(run, given.question);
  if (question) return [event("question.answered", { id: question.id, answer: spellOutAnswer(question, answer), by })];
  return [event("run.answered", { ...decideAnswer(run, overrule), answer, overrule, by })];
}
