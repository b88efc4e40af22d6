import { holderOf, type Lease, type OpenWork, takeableWork } from "@/server/core/attended/attendance";
import { pool } from "@/server/platform/db/pool";
import { loadRun } from "@/server/platform/log/load-run";
import { readAttendance } from "./read-attendance";

export interface Scope {
  runId?: string;
  /** The projects that the caller sees; null is all. */
  projectIds: string[] | null;
}

interface ListedWork extends Pick<OpenWork, "key" | "role" | "issue"> {
  runId: string;
  title: string;
  holder: Pick<Lease, "number" | "by" | "context" | "until"> | null;
}

/** Runs with attended work that may be open, oldest first. */
export async function attendedRuns({ runId, projectIds }: Scope): Promise<string[]> {
  if (runId) return [runId];
  const { rows } = await pool().query<{ runId: string }>(
    `SELECT k."runId" FROM "Work" k JOIN "Stream" s ON s.id = 'attended:' || k."runId"
     WHERE k.status = 'running' AND ($1::text[] IS NULL OR k."projectId" = ANY($1))
     GROUP BY k."runId" ORDER BY min(k."requestedAt")`,
    [projectIds],
  );
  return rows.map((row) => row.runId);
}

export async function listOpenWork(scope: Scope): Promise<ListedWork[]> {
  const lists = (await attendedRuns(scope)).map(async (runId) => {
    const [run, attendance] = await Promise.all([loadRun(runId), readAttendance(runId)]);
    return takeableWork(attendance, run).map((openWork) => {
      const lease = holderOf(attendance, openWork, Date.now());
      const holder = lease && { number: lease.number, by: lease.by, context: lease.context, until: lease.until };
      return { runId, title: run.title, key: openWork.key, role: openWork.role, issue: openWork.issue, holder };
    });
  });
  return (await Promise.all(lists)).flat();
}
