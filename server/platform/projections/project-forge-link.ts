import type { Run } from "@/server/core/run/state";
import { put, type Write } from "../log/write-rows";
import { dateOf } from "./changed";

export function projectForgeLink(before: Run | null, { id, projectId, forge, ended }: Run): Write {
  const isNews = (forge.source || forge.pull) && (before?.forge !== forge || before.ended !== ended);
  const { number: issue = null, labelling = null } = forge.source ?? {};
  const row = { runId: id, projectId, issue, labelling, endedAt: dateOf(ended?.at), finished: forge.finished };
  return put("ForgeLink", isNews ? [row] : []);
}
