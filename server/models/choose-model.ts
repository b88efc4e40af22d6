import { MillwrightError } from "@/server/core/errors";
import type { ModelEndpoint } from "@/server/core/models/endpoint";
import type { ListModels } from "@/server/core/models/listed-model";
import { NO_MODEL } from "@/server/core/models/pick-model";
import { modelAccess } from "./model-access";
import { readModelSettings } from "./model-settings";
import { pickDefault } from "./pick-default";
import { pickedModel } from "./picked-model";

export interface ModelRequest {
  role: string;
  id?: string | null;
  stronger?: boolean;
  fallback?: string;
  /** Only workers reach providers. With this, a default is picked where none is set or has been picked. */
  list?: ListModels;
}

/** The model for a role: the one named, the stronger one if asked for, the agent's own, the role's, or the default. */
export async function chooseModel(options: ModelRequest): Promise<ModelEndpoint> {
  const settings = await readModelSettings();
  const id =
    options.id ??
    (options.stronger ? settings.stronger : null) ??
    options.fallback ??
    settings.roles[options.role] ??
    settings.default ??
    (await (options.list ? pickDefault(options.list) : pickedModel()));
  if (id) return modelAccess(id);
  throw new MillwrightError("invalid", NO_MODEL);
}
