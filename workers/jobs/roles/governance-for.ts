import { LRUCache } from "lru-cache";
import {
  contributingGuides,
  documentsOver,
  folderDocuments,
  placesClaimed,
} from "@/server/core/governance/folder-documents";
import { findingAt, issueAt, issuesInOrder } from "@/server/core/run/lookup";
import type { Run } from "@/server/core/run/state";
import { issueOf, type Task } from "@/server/core/run/task";
import type { Governance } from "@/workers/agent/roles/governance";
import type { Documents } from "@/workers/agent/roles/sections";
import type { JobContext } from "@/workers/jobs/context/job-context";
import { readGovernance } from "@/workers/jobs/context/read-governance";

/** Most repositories have no document in a folder, and need not be listed again for each agent. */
const foundByBase = new LRUCache<string, { paths: string[]; contributing: string[] }>({ max: 32 });

/** What the work has changed so far, which for unconfined work is more than its claims. */
function filesAtStake(run: Run, task: Task): string[] {
  const key = issueOf(task);
  const issues = key === null ? issuesInOrder(run) : [issueAt(run, key)];
  const changed = issues.flatMap(({ attempts }) => attempts.flatMap(({ submission }) => submission?.files ?? []));
  const file = task.kind === "verify" && findingAt(run, task.finding).file;
  return file ? [file, ...changed] : changed;
}

/** All is read from the run's base, so that no attempt can rewrite the rules that it is judged by. */
export async function governanceFor({ repository, survey, job }: JobContext, claims: string[]): Promise<Governance> {
  // A brief is triaged before anybody knows where the work lies.
  if (job.task.kind === "triage") return { governance: await readGovernance(repository, survey) };
  let found = foundByBase.get(survey.base);
  if (!found) {
    const files = await repository.listFiles(survey.base);
    found = { paths: folderDocuments(files), contributing: contributingGuides(files) };
    foundByBase.set(survey.base, found);
  }
  const { paths, contributing } = found;
  if (paths.length === 0) return { governance: await readGovernance(repository, survey), contributing };

  // Where a prompt has no room for all, what has changed matters more than what might.
  const atStake = [filesAtStake(job.run, job.task), placesClaimed(claims, await repository.listFiles(survey.base))];
  const given = new Set(atStake.flatMap((places) => documentsOver(places, paths)));
  const read = async (wanted: string[]): Promise<Documents> =>
    (await readGovernance(repository, survey, wanted)).filter(({ name }) => wanted.includes(name));
  return { governance: await readGovernance(repository, survey, [...given]), inFolders: { paths, read }, contributing };
}
