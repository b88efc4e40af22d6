import { z } from "zod";
import { taskKey } from "@/server/core/work/state";

/** What a run can ask a worker to do. */
export const taskSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("survey") }),
  // Version 0 stands for the repository's own gates.
  z.object({ kind: z.literal("baseline"), version: z.int() }),
  z.object({ kind: z.literal("readiness") }),
  z.object({ kind: z.literal("setup"), round: z.int() }),
  z.object({ kind: z.literal("triage"), round: z.int() }),
  z.object({ kind: z.literal("plan"), request: z.int() }),
  z.object({ kind: z.literal("analyse"), version: z.int() }),
  z.object({ kind: z.literal("plan-review"), version: z.int() }),
  // `fixes` counts the times that the coder was moved onto the fix of another issue.
  z.object({ kind: z.literal("code"), issue: z.string(), attempt: z.int(), fixes: z.int().optional() }),
  z.object({ kind: z.literal("write-tests"), issue: z.string() }),
  z.object({ kind: z.literal("check"), issue: z.string(), attempt: z.int(), revision: z.int() }),
  z.object({ kind: z.literal("carry"), issue: z.string(), attempt: z.int(), revision: z.int() }),
  z.object({ kind: z.literal("review"), issue: z.string(), attempt: z.int() }),
  z.object({ kind: z.literal("last-review"), generation: z.int() }),
  z.object({
    kind: z.literal("verify"),
    issue: z.string().nullable(),
    finding: z.string(),
    judge: z.string().nullable(),
  }),
  z.object({ kind: z.literal("train"), number: z.int() }),
  z.object({ kind: z.literal("publish"), commit: z.string() }),
  z.object({ kind: z.literal("measure"), commit: z.string() }),
  z.object({ kind: z.literal("propose"), number: z.int() }),
  z.object({ kind: z.literal("merge"), commit: z.string() }),
]);

export type Task = z.infer<typeof taskSchema>;
export type TaskOf<Kind extends Task["kind"]> = Extract<Task, { kind: Kind }>;

const ROLES: Partial<Record<Task["kind"], string>> = {
  triage: "triager",
  setup: "setup",
  plan: "planner",
  "plan-review": "plan-reviewer",
  code: "coder",
  "write-tests": "tester",
  review: "reviewer",
  "last-review": "reviewer",
  verify: "verifier",
};

/** Null for work that calls no model. */
export function roleOf(task: Task): string | null {
  return ROLES[task.kind] ?? null;
}

export function issueOf(task: Task): string | null {
  return "issue" in task ? task.issue : null;
}

/** The conversation that a task adds to. A fix continues the coder's, and a revision the planner's. */
export function threadOf(task: Task): string | null {
  if (task.kind === "code") return `code:${task.issue}`;
  if (task.kind === "plan") return "plan";
  return roleOf(task) ? taskKey(task) : null;
}

/** The prefixes of the threads of a step's advisers and extra reviewers. */
export function sideThreads(step: { kind: string; thread: string | null }): string[] {
  return step.kind === "code" || step.kind === "review" ? [`${step.thread}:`] : [];
}
