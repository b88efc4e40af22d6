import { looksLike } from "@/server/core/ecosystems";
import { throwIfUnavailable } from "@/server/core/errors";
import type { Writes } from "@/server/core/gates/judging/written-files";
import { execIn, type OpenGate } from "./open-gate";

/** The tracked files that `prepare`, the project's or its package's, has changed. Ask before the gate runs. */
export async function readPrepared(openGate: OpenGate): Promise<string[]> {
  const { prepare, setup } = openGate.host.settings;
  if (!prepare && !(setup && openGate.task.command.scripts.prepare)) return [];
  const command = "git diff --name-only -z --no-renames HEAD 2>/dev/null";
  const { output } = await execIn(openGate, command, { cwd: undefined, onOutput: undefined });
  return output.split("\0").slice(0, -1);
}

/** What the gate changed. The files that were written for it count only if it changed them again. */
export async function readWrites({ workspace, task, written }: OpenGate, byPrepare: string[]): Promise<Writes> {
  async function isAsWritten(path: string): Promise<boolean> {
    if (!written.has(path)) return false;
    const ours = Buffer.from(written.get(path) as string);
    return (await workspace.readFile(path, ours.length + 1).catch(throwIfUnavailable))?.equals(ours) ?? false;
  }
  const byGate: Writes["byGate"] = [];
  for (const change of await workspace.changes()) if (!(await isAsWritten(change.path))) byGate.push(change);
  const { name, run } = task.command.gate;
  return { byGate, byPrepare, formats: looksLike("formatter", `${name} ${run}`) };
}
