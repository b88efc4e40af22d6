import { isMillwrightError, MillwrightError } from "@/server/core/errors";
import { type Env, type ModelEndpoint, parseConnection } from "./endpoint";
import { connectionsInEnv } from "./in-environment";
import type { ListedModel } from "./listed-model";
import { parseModelId } from "./model-id";
import { proposeModels } from "./propose-models";
import { PROVIDERS } from "./providers";

export const NO_MODEL =
  "No model is set. Connect a provider in Settings → Models, or set its key, such as ANTHROPIC_API_KEY, or a local server's address, such as OLLAMA_BASE_URL. For a cloud account, set MILLWRIGHT_MODEL to bedrock, vertex or azure.";

/** The connections that a model may be picked from when none is set. The first is the one to take. */
export function connectionsToPickFrom(env: Env, saved: string[] = []): string[] {
  const named = env.MILLWRIGHT_MODEL?.trim();
  if (named) {
    const isConnection = !named.includes(":") && PROVIDERS.some((each) => each === named.toLowerCase().split("/")[0]);
    return [(isConnection ? parseConnection(named) : parseModelId(named)).connection];
  }
  return [...new Set([...saved, ...connectionsInEnv(env)])];
}

/** Access is found by a model's id, so `task` gets a stand-in for one. Its errors name only the connection. */
export async function withAnyModelOf<T>(connection: string, task: (id: string) => Promise<T>): Promise<T> {
  const id = `${connection}:any`;
  return task(id).catch((error) => {
    throw isMillwrightError(error) ? new MillwrightError(error.code, error.message.replaceAll(id, connection)) : error;
  });
}

/** The id of the model to use for every role. It throws where the list offers none. */
export function pickModel(access: ModelEndpoint, models: ListedModel[] | null): string {
  const proposal = models && proposeModels(access, models);
  if (proposal) return proposal.default;
  const { connection } = parseModelId(access.id);
  const cause = models ? "lists none that can call tools" : "gives no list to pick one from";
  throw new MillwrightError(
    "invalid",
    `No model is set, and ${connection} ${cause}. Choose one in Settings → Models, or set MILLWRIGHT_MODEL to ${connection}:NAME.`,
  );
}

/** Says which model was picked, what else there was to pick from, and how to choose. */
export function describePick(
  id: string,
  offered: string[],
  howToChoose = "use Settings → Models, or start Millwright with MILLWRIGHT_MODEL set",
): string {
  const { connection } = parseModelId(id);
  const others = offered.filter((each) => each !== connection).join(", ");
  const why = offered[0] === connection ? "comes first" : "is kept while earlier runs are open";
  return [
    `No model is set, so Millwright picked ${id}.`,
    others && `It could also use ${others}, but ${connection} ${why}.`,
    `To choose another, ${howToChoose}. \`millwright models\` lists them.`,
  ]
    .filter(Boolean)
    .join(" ");
}
