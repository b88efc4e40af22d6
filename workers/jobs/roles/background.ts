import { LRUCache } from "lru-cache";
import { projectLibrary } from "@/server/agents/project-library";
import { articlesAbout } from "@/server/core/library/article";
import { lessonsFor } from "@/server/core/library/lesson";
import type { Role } from "@/server/core/library/roles";
import { parseSkill, type Skill, skillFiles } from "@/server/core/library/skill";
import { event } from "@/server/core/run/events";
import { claimsOf, issueAt, issuesInOrder } from "@/server/core/run/lookup";
import { latestPlan } from "@/server/core/run/plan/plan-settings";
import type { Run } from "@/server/core/run/state";
import { issueOf, type Task } from "@/server/core/run/task";
import { showDocument } from "@/server/core/text/show-bytes";
import type { Background } from "@/workers/agent/roles/background";
import type { Documents } from "@/workers/agent/roles/sections";
import type { JobContext } from "@/workers/jobs/context/job-context";
import { governanceFor } from "./governance-for";

const skillsByBase = new LRUCache<string, Skill[]>({ max: 32 });

/** Skills are read from the run's base, so that no attempt can rewrite them. */
async function readSkills({ repository, survey: { base } }: JobContext): Promise<Skill[]> {
  const known = skillsByBase.get(base);
  if (known) return known;
  const files = await repository.readFiles(base, skillFiles(await repository.listFiles(base)));
  const skills = Array.from(files, ([path, bytes]) => parseSkill(path, showDocument(bytes)));
  skillsByBase.set(base, skills);
  return skills;
}

function claimsAtStake(run: Run, task: Task): string[] | null {
  const issue = issueOf(task);
  if (issue !== null) return claimsOf(issueAt(run, issue));
  return task.kind === "last-review" || task.kind === "verify" ? issuesInOrder(run).flatMap(claimsOf) : null;
}

function claimsProposed(run: Run, task: Task): string[] {
  return task.kind === "plan-review" ? (latestPlan(run)?.draft.issues.flatMap(({ claims }) => claims) ?? []) : [];
}

async function giveLessons({ job }: JobContext, role: Role): Promise<string[]> {
  const { run, task, key } = job;
  const lessons = lessonsFor((await projectLibrary(run.projectId)).lessons, { role, claims: claimsAtStake(run, task) });
  if (lessons.length > 0) await job.record([event("lessons.given", { work: key, ids: lessons.map(({ id }) => id) })]);
  return lessons.map(({ text }) => text);
}

export async function backgroundFor(context: JobContext, role: Role): Promise<Background> {
  const { run, task } = context.job;
  const [governance, lessons, skills] = await Promise.all([
    governanceFor(context, claimsAtStake(run, task) ?? claimsProposed(run, task)),
    giveLessons(context, role),
    readSkills(context),
  ]);
  const references = run.policy.environment.references.map(({ name }) => name);
  return { ...governance, lessons, skills, references };
}

/** The articles for an issue's coder. */
export async function articlesFor({ job: { run } }: JobContext, issue: string): Promise<Documents> {
  const { articles } = await projectLibrary(run.projectId);
  return articlesAbout(articles, issueAt(run, issue).contract).map(({ slug, kind, title, text }) => ({
    name: slug,
    text: `${title} (${kind})\n\n${text}`,
  }));
}
