import type { ModelEndpoint } from "./endpoint";
import type { ListedModel } from "./listed-model";
import { parseModelId } from "./model-id";

/** Whole model ids, in the shape of the model settings. */
export interface Proposal {
  default: string;
  /** The roles that are better served by another model than the default. */
  roles: Record<string, string>;
  stronger: string | null;
}

/** Null where no model of the list can do an agent's work. Only the connection of `access.id` counts, not its name. */
export function proposeModels(access: Pick<ModelEndpoint, "id" | "baseUrl">, models: ListedModel[]): Proposal | null {
  const able = models.find(({ stage, facts }) => stage !== "retired" && facts.callsTools !== false);
  return able ? { default: `${parseModelId(access.id).connection}:${able.name}`, roles: {}, stronger: null } : null;
}
