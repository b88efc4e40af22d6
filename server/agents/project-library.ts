import type { Agent } from "@/server/core/agents/agent-file";
import type { Article } from "@/server/core/library/article";
import type { Lesson } from "@/server/core/library/lesson";
import { type RoleAssignments, roleAssignmentsSchema } from "@/server/core/library/role-assignments";
import type { Role } from "@/server/core/library/roles";
import { pool } from "@/server/platform/db/pool";
import { keptFromLibrary } from "@/server/platform/log/change-library";
import { reveal } from "@/server/platform/log/redact";
import { projectStream } from "@/server/platform/log/streams";
import { type AgentRef, readAgent } from "./read-agents";

interface ProjectLibrary {
  assignments: RoleAssignments;
  articles: Article[];
  /** The approved ones. */
  lessons: Lesson[];
}

/** All that a project's prompts draw on. It is on a run's critical path, so it is one query, and then none. */
export function projectLibrary(projectId: string): Promise<ProjectLibrary> {
  return keptFromLibrary(`project:${projectId}`, async () => {
    const all = (table: string, where: string, order: string): string =>
      `(SELECT coalesce(json_agg(state ORDER BY ${order}), '[]') FROM "${table}" WHERE "projectId" = $1 AND ${where})`;
    const { rows } = await pool().query(
      `SELECT (SELECT state FROM "RoleAssignments" WHERE "projectId" = $1) AS assignments,
         ${all("Article", "NOT removed", "slug")} AS articles, ${all("Lesson", "status = 'approved'", "id")} AS lessons`,
      [projectId],
    );
    const library = await reveal(rows[0], projectStream(projectId), { projectId });
    return { ...library, assignments: roleAssignmentsSchema.parse(library.assignments ?? {}) };
  });
}

/** The agent that the project has for a role, or else the built-in one. */
export async function assignedAgent(projectId: string, role: Role): Promise<Agent> {
  return keptAgent({ name: (await projectLibrary(projectId)).assignments.roles[role] || role });
}

export function keptAgent({ name, number }: AgentRef): Promise<Agent> {
  return keptFromLibrary(`agent:${name}:${number}`, async () => (await readAgent({ name, number })).agent);
}
