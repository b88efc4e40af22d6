import type { Task } from "@/server/core/run/task";
import type { AnyJob, Job } from "@/workers/runtime/job";
import { carry } from "./building/carry";
import { check } from "./building/check";
import { code } from "./building/code";
import { lastReview, review } from "./building/review";
import { verify } from "./building/verify";
import { writeTests } from "./building/write-tests";
import { chat } from "./chat/chat";
import { propose } from "./forge/propose";
import { analyse } from "./planning/analyse";
import { baseline } from "./planning/baseline";
import { plan } from "./planning/plan";
import { planReview } from "./planning/plan-review";
import { readiness } from "./planning/readiness";
import { survey } from "./planning/survey";
import { triage } from "./planning/triage";
import { measure } from "./shipping/measure";
import { merge, publish } from "./shipping/publish";
import { train } from "./shipping/train";
import { scribe } from "./upkeep/scribe";

const JOBS: { [Kind in Task["kind"]]: { run(job: Job<Kind>): Promise<void> } } = {
  survey,
  baseline,
  readiness,
  triage,
  plan,
  analyse,
  "plan-review": planReview,
  code,
  "write-tests": writeTests,
  check,
  carry,
  review,
  "last-review": lastReview,
  verify,
  scribe,
  chat,
  train,
  publish,
  measure,
  propose,
  merge,
};

export function perform(job: AnyJob): Promise<void> {
  return (JOBS[job.task.kind].run as (job: AnyJob) => Promise<void>)(job);
}
