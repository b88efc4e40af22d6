import type { Task } from "@/server/core/run/task";
import { analyse } from "./analyse";
import { baseline } from "./baseline";
import { carry } from "./carry";
import { chat } from "./chat";
import { check } from "./check";
import { code } from "./code";
import { propose } from "./forge/propose";
import type { AnyJob, Job } from "./lease/job";
import { measure } from "./measure";
import { plan } from "./plan";
import { planReview } from "./plan-review";
import { merge, publish } from "./publish";
import { readiness } from "./readiness";
import { lastReview, review } from "./review";
import { scribe } from "./scribe";
import { survey } from "./survey";
import { train } from "./train";
import { triage } from "./triage";
import { verify } from "./verify";
import { writeTests } from "./write-tests";

const JOBS: { [Kind in Task["kind"]]: (job: Job<Kind>) => Promise<void> } = {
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
  return (JOBS[job.task.kind] as (job: AnyJob) => Promise<void>)(job);
}
