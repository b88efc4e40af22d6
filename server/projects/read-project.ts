import { MillwrightError } from "@/server/core/errors";
import { type ProjectSettings, projectSettingsSchema } from "@/server/core/settings/project-settings";
import type { Project as ProjectRow } from "@/server/platform/db/generated/client";
import { pool } from "@/server/platform/db/pool";

export type Project = Omit<ProjectRow, "settings"> & { settings: ProjectSettings };

async function query(where: string, values: unknown[]): Promise<Project[]> {
  const { rows } = await pool().query<Project>(
    `SELECT * FROM "Project" WHERE ${where} ORDER BY lower(name), id`,
    values,
  );
  return rows.map((row) => ({ ...row, settings: projectSettingsSchema.parse(row.settings) }));
}

export async function readProject(projectId: string): Promise<Project> {
  const [project] = await query("id = $1", [projectId]);
  if (!project) throw new MillwrightError("not-found", "There is no such project.");
  return project;
}

export async function findProject(origin: string): Promise<Project | undefined> {
  return (await query("origin = $1", [origin]))[0];
}

/** With null, all of them. */
export function listProjects(projectIds: string[] | null): Promise<Project[]> {
  return query("NOT archived AND ($1::text[] IS NULL OR id = ANY($1))", [projectIds]);
}
