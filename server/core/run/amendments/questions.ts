import { z } from "zod";
import { event, type RunEvent } from "../events";
import { issueAt } from "../lookup";
import type { Run } from "../state";
import type { Question } from "./state";

/** Past this many, an agent that keeps asking is told to decide. */
const MAX_ASKED = 10;
const MAX_RECORDED = 30;

export const askSchema = z.object({
  question: z.string().trim().min(1).max(2_000).describe("One question, for a person who has not seen your work"),
  choices: z.array(z.string().trim().min(1).max(300)).max(8).nullish().describe("The answers that you foresee"),
});
export type Asked = z.infer<typeof askSchema>;

function askedBy({ questions }: Run, issue: string | null): Question[] {
  return questions.filter((each) => each.issue === issue);
}

/** Whether a question from this issue's coder, or with null from the planner, goes to a person. */
export function isAnyoneExpected(run: Run, issue: string | null): boolean {
  const isAttended = !run.autoSign && !run.trial && run.policy.autonomy.level === "by-hand";
  return isAttended && askedBy(run, issue).length < MAX_ASKED;
}

/** The number of the attempt, or of the request for a plan, that is being worked on. */
function underWay(run: Run, key: string | null): number | undefined {
  if (key === null) return run.planRequest?.number;
  const { status, attempts } = issueAt(run, key);
  return status === "coding" ? attempts.length : undefined;
}

export function askQuestion(
  run: Run,
  { issue, question: text, choices, leftToAgent }: Asked & Pick<Question, "issue" | "leftToAgent">,
): RunEvent[] {
  const during = underWay(run, issue);
  const asked = askedBy(run, issue);
  // A call is carried out again after a crash.
  const isKnown = leftToAgent && (asked.length >= MAX_RECORDED || asked.some((each) => each.text === text));
  if (during === undefined || isKnown) return [];
  return [event("question.asked", { issue, during, text, choices: choices ?? [], leftToAgent })];
}

/** The questions that work is waiting on. One lapses when that work is dropped or replaced. */
export function openQuestions(run: Run): Question[] {
  return run.questions.filter(
    ({ issue, during, leftToAgent, answer }) => !leftToAgent && !answer && underWay(run, issue) === during,
  );
}

export function openQuestionOf(run: Run, issue: string | null): Question | undefined {
  return openQuestions(run).find((each) => each.issue === issue);
}

export function askerOf({ issue }: Pick<Question, "issue">): string {
  return issue === null ? "The planner" : `The coder of ${issue}`;
}

export function describeQuestion({ text, choices }: Question): string {
  return [text, choices.map((choice, index) => `${index + 1}. ${choice}`).join("\n")].filter(Boolean).join("\n\n");
}

/** A number alone stands for that choice, unless it is a choice itself. */
export function spellOutAnswer({ choices }: Question, answer: string): string {
  const number = /^(\d)\.?$/.exec(answer.trim())?.[1];
  return (number && !choices.includes(number) && choices[Number(number) - 1]) || answer;
}
