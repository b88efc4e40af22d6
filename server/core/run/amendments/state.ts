import type { Remark } from "@/server/core/team/actor";

/** Something that a person said after the brief. It changes the job, and the later word wins. */
export interface Amendment extends Remark {
  /** `A1`, `A2` and so on. */
  id: string;
  /** A request for changes, guidance for a blocked issue, a message to a coder or to the planner, or an answer. */
  kind: "request" | "guidance" | "message" | "plan" | "answer";
  /** The issue whose coder acts on it. Null for what was said to the triager or the planner. */
  issue: string | null;
  /** What an answer answers. */
  question?: string;
  /** It has merged with its issue's work, or a plan that was written after it has been signed. */
  carriedOut: boolean;
  /** Who gave it up before that, and why. */
  dropped: Remark | null;
}

/** What the planner or a coder asked. */
export interface Question {
  /** `Q1`, `Q2` and so on. */
  id: string;
  /** Null for the planner. */
  issue: string | null;
  /** The number of the attempt, or of the request for a plan, that waits for the answer. */
  during: number;
  text: string;
  choices: string[];
  at: number;
  /** Nobody was expected to answer, so the agent was told to decide. */
  leftToAgent: boolean;
  /** The id of the amendment that answers it. */
  answer: string | null;
}

export interface AmendmentsState {
  amendments: Amendment[];
  questions: Question[];
}

export function emptyAmendmentsState(): AmendmentsState {
  return { amendments: [], questions: [] };
}
