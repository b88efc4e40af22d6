import { MillwrightError } from "@/server/core/errors";
import { type ProjectSettings, projectSettingsSchema } from "@/server/core/settings/project-settings";
import { pool } from "@/server/platform/db/pool";

export interface Project {
  id: string;
  name: string;
  origin: string;
  settings: ProjectSettings;
  archived: boolean;
  createdAt: Date;
}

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
