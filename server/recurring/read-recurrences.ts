import type pg from "pg";
import { MillwrightError } from "@/server/core/errors";
import type { Recurrence } from "@/server/core/recurring/recurrence";
import { describeTiming } from "@/server/core/recurring/timing";
import type { RunStatus } from "@/server/core/run/state";
import { can, type TeamRole, visibleProjects } from "@/server/core/team/permissions";
import { pool } from "@/server/platform/db/pool";
import { LOCAL_ACTOR } from "@/server/platform/trpc/context";

interface Joined {
  recurrence: Recurrence;
  project: { name: string; archived: boolean };
  user: { role: TeamRole; allProjects: boolean; projectIds: string[]; disabledAt: string | null } | null;
  lastRun: { id: string; status: RunStatus; unfinished: boolean } | null;
}

type RecurrenceStanding = Pick<Joined, "recurrence" | "project" | "lastRun"> & { barred: string | null };

function whyBarred({ recurrence: { author, projectId }, project, user }: Joined): string | null {
  if (project.archived) return "The project was archived.";
  if (author.id === LOCAL_ACTOR.id) return null;
  const mayFile =
    user && !user.disabledAt && can(user.role, "file-brief") && (visibleProjects(user)?.includes(projectId) ?? true);
  return mayFile ? null : `${author.name} may no longer file briefs in this project.`;
}

/** Recurring briefs, each with its author's rights and its last run as they are now. */
export async function readStandings(
  { id, projectIds }: { id?: string; projectIds?: string[] | null },
  client: pg.Pool | pg.PoolClient = pool(),
): Promise<RecurrenceStanding[]> {
  const { rows } = await client.query<Joined>(
    `SELECT r.state AS recurrence, json_build_object('name', p.name, 'archived', p.archived) AS project,
       (SELECT to_json(u) FROM (SELECT role, "allProjects", "projectIds", "disabledAt" FROM "User"
         WHERE id = r.state->'author'->>'id') u) AS user,
       (SELECT to_json(l) FROM (SELECT id, status, "endedAt" IS NULL AS unfinished FROM "Run"
         WHERE id = r.state->'last'->>'runId') l) AS "lastRun"
     FROM "Recurrence" r JOIN "Project" p ON p.id = r."projectId"
     WHERE ($1::text IS NULL OR r.id = $1) AND ($2::text[] IS NULL OR p.id = ANY($2))
     ORDER BY lower(p.name), lower(r.state->>'title'), r.id`,
    [id, projectIds],
  );
  return rows.map(({ user, ...row }) => ({ ...row, barred: whyBarred({ ...row, user }) }));
}

export type ListedRecurrence = Omit<Recurrence, "brief" | "last"> &
  Pick<Joined, "lastRun"> & { projectName: string; schedule: string };

function listed({ recurrence, project, lastRun, barred }: RecurrenceStanding): ListedRecurrence {
  const { brief: _brief, last: _last, ...shown } = recurrence;
  // It stops at its next due time, so that time is no promise.
  const stopping = barred ? { nextAt: null, stopped: barred } : {};
  return { ...shown, ...stopping, lastRun, projectName: project.name, schedule: describeTiming(recurrence) };
}

export async function listRecurrences(projectIds: string[] | null): Promise<ListedRecurrence[]> {
  return (await readStandings({ projectIds })).map(listed);
}

export function noSuchRecurrence(id: string): MillwrightError {
  return new MillwrightError("not-found", `There is no recurring brief "${id}" among those that you can see.`);
}

export async function readRecurrence(
  id: string,
  projectIds: string[] | null,
): Promise<ListedRecurrence & { brief: string }> {
  const [standing] = await readStandings({ id, projectIds });
  if (!standing) throw noSuchRecurrence(id);
  return { ...listed(standing), brief: standing.recurrence.brief };
}
