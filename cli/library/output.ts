import { MillwrightError } from "@/server/core/errors";
import type { WorkerNeed } from "../instance/ensure-worker";
import { type Client, withClient } from "../runs/client";
import { originOf } from "../runs/join-project";
import { plain } from "../runs/terminal";

/** Prints what the task says, if anything. */
export async function say(task: (client: Client) => Promise<string>, worker: WorkerNeed = false): Promise<void> {
  const text = await withClient({ worker }, task);
  if (text) console.log(plain(text));
}

/** With `add`, a repository that is no project yet becomes one. "unchecked" skips the check that a run could start. */
export function sayOfProject(
  { repo, add = false, worker = add && "answers" }: { repo: string; add?: boolean | "unchecked"; worker?: WorkerNeed },
  task: (client: Client, projectId: string) => Promise<string>,
): Promise<void> {
  const origin = originOf(repo);
  const findProject = async (client: Client): Promise<string> => {
    const project = (await client.projects.list.query()).find((each) => each.origin === origin);
    if (project) return project.id;
    if (add) return (await client.projects.add.mutate({ origin, forRun: add === true, check: false })).projectId;
    throw new MillwrightError("not-found", `${origin} is not a project yet. Run a brief on it first.`);
  };
  return say(async (client) => task(client, await findProject(client)), worker);
}

export function table(rows: (string | number)[][]): string {
  const cells = rows.map((row) => row.map((cell) => String(cell).replace(/\s+/g, " ")));
  const width = (column: number): number => Math.max(...cells.map((row) => row[column]?.length ?? 0));
  const line = (row: string[]): string => row.map((cell, column) => cell.padEnd(width(column))).join("  ");
  return cells.map((row) => line(row).trimEnd()).join("\n");
}
