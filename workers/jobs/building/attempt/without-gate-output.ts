import { namedClaims } from "@/server/core/claims/uncommittable";
import { aimsAt, gateOutputMatcher } from "@/server/core/gates/judging/gate-output";
import { must } from "@/server/core/run/lookup";
import { threadOf } from "@/server/core/run/task";
import { readThread } from "@/server/runs/read-thread";
import { exchangesOf } from "@/workers/agent/conversation";
import { readListing, storedPath } from "@/workers/git/read-trees";
import type { JobContext } from "@/workers/jobs/context/job-context";

/**
 * A workspace's tree, with what the gates write on the base as it is in `start`. A file stays changed if it is claimed
 * by name, or if one of the agent's calls set out to change it.
 */
export async function withoutGateOutput(
  { job, repository, survey }: JobContext,
  { tree, start, claims }: { tree: string; start: string; claims: readonly string[] },
): Promise<string> {
  const written = job.run.signed?.baseline.written ?? [];
  if (written.length === 0) return tree;
  const [{ files, folders }, changes] = await Promise.all([
    readListing(repository.gitDir, survey.base),
    repository.changes(start, tree),
  ]);
  const isOutput = gateOutputMatcher(written, (path) => files.has(storedPath(path)) || folders.has(storedPath(path)));
  const named = new Set(namedClaims(claims));
  const suspects = changes.filter(({ path }) => isOutput(path) && !named.has(path));
  if (suspects.length === 0) return tree;

  const turns = await readThread({ stream: job.stream, thread: must(threadOf(job.task), "conversation") });
  const calls = exchangesOf(turns).flatMap((exchange) => exchange.calls);
  const paths = suspects.filter((change) => !calls.some(({ call }) => aimsAt(call, change))).map(({ path }) => path);
  const commit = await repository.commit({ tree, parents: [start], message: "With the gates' output\n", at: 0 });
  return repository.treeOf(await repository.withFiles({ commit, from: start, paths }));
}
