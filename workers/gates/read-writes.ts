import { looksLike } from "@/server/core/ecosystems";
import { throwIfUnavailable } from "@/server/core/errors";
import type { Writes } from "@/server/core/gates/judging/written-files";
import { execIn, type OpenGate } from "./gate-run";

/** The tracked files that `prepare`, the project's or its package's, has changed. Ask before the gate runs. */
export async function readPrepared(openGate: OpenGate): Promise<string[]> {
  const { prepare, setup } = openGate.host.settings;
  if (!prepare && !(setup && openGate.task.command.scripts.prepare)) return [];
  const command = "git diff --name-only -z --no-renames HEAD 2>/dev/null";
  const { output } = await execIn(openGate, { command, cwd: undefined, onOutput: undefined });
  return output.split("\0").slice(0, -1);
}

/** What the gate changed. `ours` are the files that were written for it, which count only if it changed them again. */
export async function readWrites(
  openGate: OpenGate,
  byPrepare: string[],
  ours: Record<string, string>,
): Promise<Writes> {
  const { workspace, task } = openGate;
  const changes = await workspace.changes();
  const untouched = new Set<string>();
  for (const { path } of changes.filter(({ path }) => Object.hasOwn(ours, path))) {
    const written = Buffer.from(ours[path] as string);
    const now = await workspace.readFile(path, written.length + 1).catch(throwIfUnavailable);
    if (now?.equals(written)) untouched.add(path);
  }
  const { name, run } = task.command.gate;
  return {
    byGate: changes.filter(({ path }) => !untouched.has(path)),
    byPrepare,
    formats: looksLike("formatter", `${name} ${run}`),
  };
}
