import { taskKey } from "@/server/core/work/state";

/** What a run can ask a worker to do. */
export type Task =
  | { kind: "survey" }
  /** Version 0 stands for the repository's own gates. */
  | { kind: "baseline"; version: number }
  | { kind: "readiness" }
  | { kind: "triage"; round: number }
  | { kind: "plan"; request: number }
  | { kind: "analyse"; version: number }
  | { kind: "plan-review"; version: number }
  | { kind: "code"; issue: string; attempt: number }
  | { kind: "write-tests"; issue: string }
  | { kind: "check"; issue: string; attempt: number; revision: number }
  | { kind: "carry"; issue: string; attempt: number; revision: number }
  | { kind: "review"; issue: string; attempt: number }
  | { kind: "last-review"; generation: number }
  | { kind: "verify"; issue: string | null; finding: string; judge: string | null }
  | { kind: "train"; number: number }
  | { kind: "publish"; commit: string }
  | { kind: "measure"; commit: string }
  | { kind: "propose"; number: number }
  | { kind: "merge"; commit: string };

export type TaskOf<Kind extends Task["kind"]> = Extract<Task, { kind: Kind }>;

const ROLES: Partial<Record<Task["kind"], string>> = {
  triage: "triager",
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
