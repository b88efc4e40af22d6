import { looksLike } from "@/server/core/ecosystems";
import { within } from "@/server/core/ecosystems/paths";
import { isTestPath, sourceOf } from "@/server/core/ecosystems/sources";
import { type GateRun, nothingToCheck, type OpenGate } from "./gate-run";
import { runSteps } from "./run-steps";

export async function runLoad(openGate: OpenGate): Promise<GateRun> {
  const { commit, command, only = [] } = openGate.task;
  const paths = only.filter((path) => sourceOf(path) && !isTestPath(path) && !looksLike("program", path));
  // Where one command loads many files, it runs once.
  const steps = new Map<string, { name: string; run: string }>();
  for (const [path, text] of await openGate.host.repository.readTexts(commit, paths)) {
    const inner = within(command.folder, path);
    if (!inner || text.startsWith("#!/")) continue;
    const run = sourceOf(path)?.loadCommand({ path: inner, text, manifest: command.manifest });
    if (run) steps.set(run, { name: `loads ${path}`, run });
  }
  if (steps.size === 0) return nothingToCheck("No module that it can load has changed.");
  return runSteps(openGate, [...steps.values()]);
}
