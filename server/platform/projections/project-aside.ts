import type { Aside } from "@/server/core/run/library-state";
import type { Run } from "@/server/core/run/state";
import { insert, put, type Write } from "../log/write-rows";

/** Its first row is an insertion, so that of two workers that file the same aside, one fails. */
export function projectAside(
  before: Run | null,
  { id, projectId, filedAt }: Run,
  { runId, topic, outcome }: Aside,
): Write {
  const row = {
    id,
    runId,
    projectId,
    topic,
    ended: Boolean(outcome),
    problem: outcome?.problem ?? null,
    at: new Date(filedAt),
  };
  return (before ? put : insert)("ScribeJob", [row]);
}
