import { MillwrightError, throwIfUnavailable } from "@/server/core/errors";
import { describePick } from "@/server/core/models/pick-model";
import { chooseExecutor } from "@/server/models/choose-executor";
import { chooseHarness } from "@/server/models/harness-settings";
import { readModelSettings } from "@/server/models/model-settings";
import { renewDefault } from "@/server/models/pick-default";
import { offeredConnections } from "@/server/models/picked-model";
import { checkName } from "@/workers/agent/model/known-facts";
import { listModels } from "@/workers/agent/model/list-models";

const ROLES_OF_EVERY_RUN = ["planner", "plan-reviewer", "coder", "reviewer", "verifier"];

async function needsDefault(): Promise<boolean> {
  const settings = await readModelSettings();
  if (settings.default) return false;
  const harnesses = await Promise.all(ROLES_OF_EVERY_RUN.filter((role) => !settings.roles[role]).map(chooseHarness));
  return harnesses.some(({ kind }) => kind !== "attended");
}

/** Throws if a role of a new run has no model that could answer. Otherwise gives what a person should know, if anything. */
export async function checkModels(): Promise<string | undefined> {
  const picked = (await needsDefault()) ? await renewDefault(listModels) : null;
  const executors = [];
  for (const role of ROLES_OF_EVERY_RUN) executors.push(await chooseExecutor({ role }));
  // Few runs come to the stronger model, so the lack of its key does not keep one from starting.
  executors.push(await chooseExecutor({ role: "coder", stronger: true }).catch(throwIfUnavailable));
  const models = new Map(
    executors.flatMap((each) => (each && each.model.id !== picked ? [[each.model.id, each.model] as const] : [])),
  );
  const problems = (await Promise.all([...models.values()].map(checkName))).flatMap((problem) => problem ?? []);
  const sure = problems.find(({ isSure }) => isSure);
  if (sure)
    throw new MillwrightError("invalid", `${sure.text} Choose one in Settings → Models, or with MILLWRIGHT_MODEL.`);
  const notes = problems.map(({ text }) => `${text} It is tried all the same, as it may be an alias.`);
  return [...(picked ? [describePick(picked, await offeredConnections())] : []), ...notes].join("\n") || undefined;
}
