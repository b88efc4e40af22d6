import { looksLike } from "@/server/core/ecosystems";
import { within } from "@/server/core/ecosystems/paths";
import { isTestPath, sourceOf } from "@/server/core/ecosystems/sources";
import { type GateRun, nothingToCheck, type OpenGate } from "./gate-run";
import { readTexts } from "./read-texts";
import { runSteps } from "./run-steps";

export async function runLoad(openGate: OpenGate): Promise<GateRun> {
  const { commit, command, only = [] } = openGate.task;
  const paths = only.filter((path) => sourceOf(path) && !isTestPath(path) && !looksLike("program", path));
  const texts = await readTexts(openGate.host.repository, commit, paths);
  const steps = new Map<string, string>();
  for (const [path, text] of texts) {
    const inner = within(command.folder, path);
    const run =
      inner &&
      !text.startsWith("#!/") &&
      sourceOf(path)?.loadCommand({ path: inner, text, manifest: command.manifest });
    if (run) steps.set(run, path);
  }
  if (steps.size === 0) return nothingToCheck("No module that it can load has changed.");
  return runSteps(
    openGate,
    [...steps].map(([run, path]) => ({ name: `loads ${path}`, run })),
  );
}
