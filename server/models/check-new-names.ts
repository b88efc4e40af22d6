import { MillwrightError } from "@/server/core/errors";
import { awaitJob } from "@/server/platform/queue/await-job";
import { type ModelChange, modelUses, readStoredModelSettings } from "./model-settings";

/** A worker waits five seconds for a list, and asks twice before it refuses a name. */
const TIME_LIMIT_MS = 15_000;

/** Throws if a change brings in a name that cannot answer. Otherwise gives a warning for each that is not listed. */
export async function checkNewNames(change: ModelChange): Promise<string[]> {
  const stored = await readStoredModelSettings();
  const before = modelUses(stored).map(({ model }) => model);
  const after = modelUses({ ...stored, ...change }).map(({ model }) => model);
  const models = [...new Set(after)].filter((model) => !before.includes(model));
  if (models.length === 0) return [];
  // Settings can be written before any worker runs. Each run checks its models again.
  const problems = await awaitJob("check-names", { models }, { timeLimitMs: TIME_LIMIT_MS }).catch(() => []);
  const sure = problems.filter(({ isSure }) => isSure).map(({ text }) => text);
  if (sure.length > 0) throw new MillwrightError("invalid", [...sure, "Nothing was saved."].join("\n"));
  return problems.map(({ text }) => text);
}
