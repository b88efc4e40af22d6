import { looksLike } from "@/server/core/ecosystems";
import { within } from "@/server/core/ecosystems/paths";
import { isTestPath, sourceOf } from "@/server/core/ecosystems/sources";
import { type GateRun, nothingToCheck, type OpenGate } from "./open-gate";
import { runAsTests } from "./run-as-tests";

export async function runLoad(openGate: OpenGate): Promise<GateRun> {
  const { commit, command, only = [] } = openGate.task;
  const paths = only.filter((path) => sourceOf(path) && !isTestPath(path) && !looksLike("program", path));
  // Where one command loads many files, it runs once.
  const loads = new Map<string, { name: string; run: string }>();
  for (const [path, text] of await openGate.host.repository.readTexts(commit, paths)) {
    const inner = within(command.folder, path);
    if (!inner || text.startsWith("#!/")) continue;
    const run = sourceOf(path)?.loadCommand({ path: inner, text, manifest: command.manifest });
    if (run) loads.set(run, { name: `loads ${path}`, run });
  }
  if (loads.size === 0) return nothingToCheck("No module that it can load has changed.");
  return runAsTests(openGate, [...loads.values()]);
}
