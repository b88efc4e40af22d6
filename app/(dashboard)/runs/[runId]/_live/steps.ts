import type { IssueSummary, LiveRun, RunStep } from "@/server/views/live-run";

const LABELS: Record<RunStep["kind"], string> = {
  survey: "Read the repository",
  baseline: "Gates on the base",
  readiness: "Check readiness",
  triage: "Triager",
  setup: "Set-up agent",
  plan: "Planner",
  analyse: "Check the plan",
  "plan-review": "Plan reviewer",
  code: "Coder",
  "write-tests": "Tester",
  check: "Gates",
  carry: "Carry over",
  review: "Reviewer",
  "last-review": "Review of the whole",
  verify: "Verifier",
  train: "Train",
  publish: "Push the branch",
  measure: "Measure the change",
  propose: "Pull request",
  merge: "Merge",
};
const PLANNING: RunStep["kind"][] = [
  "survey",
  "baseline",
  "readiness",
  "triage",
  "setup",
  "plan",
  "analyse",
  "plan-review",
];

export interface Group {
  id: string;
  label: string;
  issue?: IssueSummary;
  steps: RunStep[];
}

export function stepLabel({ kind, key, attempt }: RunStep): string {
  if (kind === "train") return `Train ${key.split(":")[1]}`;
  return attempt && attempt > 1 ? `${LABELS[kind]}, attempt ${attempt}` : LABELS[kind];
}

/** Its number in the run, which is how an address names it. */
export function stepNumber({ id }: RunStep): number {
  return Number(id.slice(id.lastIndexOf(".") + 1));
}

export function runsGates({ kind }: RunStep): boolean {
  return kind === "check" || kind === "train" || kind === "baseline";
}

export function groupIdOf({ issue, kind }: RunStep): string {
  return issue ?? (PLANNING.includes(kind) ? ":planning" : ":merging");
}

export function groupSteps({ issues, steps }: Pick<LiveRun, "issues" | "steps">): Group[] {
  const groups: Group[] = [
    { id: ":planning", label: "Planning", steps: [] },
    ...Object.values(issues)
      .sort((a, b) => a.index - b.index)
      .map((issue) => ({ id: issue.key, label: issue.key, issue, steps: [] })),
    { id: ":merging", label: "Merge train", steps: [] },
  ];
  const byId = new Map(groups.map((group) => [group.id, group]));
  for (const step of Object.values(steps).sort((a, b) => stepNumber(a) - stepNumber(b)))
    byId.get(groupIdOf(step))?.steps.push(step);
  return groups.filter((group) => group.issue || group.steps.length > 0);
}

/** What a person most likely wants to see: a failure that still stands, else an agent at work, else the latest. */
export function likeliestStep(groups: Group[]): RunStep | undefined {
  const standing = groups.flatMap(({ issue, steps }) => {
    if (issue && ["merged", "accepted", "dropped"].includes(issue.status)) return [];
    const last = steps.at(-1);
    return steps.filter(
      (step) =>
        step.status === "failed" && (issue ? step.attempt === null || step.attempt === issue.attempts : step === last),
    );
  });
  const steps = groups.flatMap((group) => group.steps).sort((a, b) => stepNumber(a) - stepNumber(b));
  const running = steps.filter(({ status }) => status === "running");
  return (
    standing[0] ??
    running.find(({ kind }) => kind === "code") ??
    running.find(({ thread }) => thread) ??
    running[0] ??
    steps.findLast(({ thread }) => thread) ??
    steps.at(-1)
  );
}

/** Time in which some step ran. Hours of waiting for a person would otherwise leave the work no room. */
export function workingTime(steps: RunStep[], now: number): { total: number; at: (time: number) => number } {
  const spans: { from: number; to: number; before: number }[] = [];
  const started = steps.flatMap(({ startedAt, endedAt }) =>
    startedAt === null ? [] : [{ from: startedAt, to: Math.max(startedAt, endedAt ?? now) }],
  );
  for (const { from, to } of started.sort((a, b) => a.from - b.from)) {
    const last = spans.at(-1);
    if (last && from <= last.to) last.to = Math.max(last.to, to);
    else spans.push({ from, to, before: last ? last.before + last.to - last.from : 0 });
  }
  const at = (time: number): number => {
    const span = spans.findLast(({ from }) => from <= time);
    return span ? span.before + Math.min(time, span.to) - span.from : 0;
  };
  return { total: at(Infinity), at };
}
