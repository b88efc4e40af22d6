import type { Task } from "@/server/core/run/task";
import { analyse } from "./analyse";
import { baseline } from "./baseline";
import { carry } from "./carry";
import { check } from "./check";
import { code } from "./code";
import type { AnyJob, Job } from "./lease/job";
import { plan } from "./plan";
import { planReview } from "./plan-review";
import { merge, publish } from "./publish";
import { lastReview, review } from "./review";
import { survey } from "./survey";
import { train } from "./train";
import { triage } from "./triage";
import { verify } from "./verify";
import { writeTests } from "./write-tests";

const JOBS: { [Kind in Task["kind"]]: (job: Job<Kind>) => Promise<void> } = {
  survey,
  baseline,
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
  train,
  publish,
  merge,
};

export function perform(job: AnyJob): Promise<void> {
  return (JOBS[job.task.kind] as (job: AnyJob) => Promise<void>)(job);
}
