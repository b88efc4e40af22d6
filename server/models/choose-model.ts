import { MillwrightError } from "@/server/core/errors";
import type { ModelEndpoint } from "@/server/core/models/endpoint";
import { modelAccess } from "./model-access";
import { readModelSettings } from "./model-settings";

export interface ModelRequest {
  role: string;
  id?: string | null;
  stronger?: boolean;
  fallback?: string;
}

/** The model for a role: the one named, the stronger one if asked for, the agent's own, the role's, or the default. */
export async function chooseModel(options: ModelRequest): Promise<ModelEndpoint> {
  const settings = await readModelSettings();
  const id =
    options.id ??
    (options.stronger ? settings.stronger : null) ??
    options.fallback ??
    settings.roles[options.role] ??
    settings.default;
  if (id) return modelAccess(id);
  throw new MillwrightError(
    "invalid",
    "No model is set. Choose one in Settings, or set MILLWRIGHT_MODEL to anthropic:NAME, openai:NAME or openai-compatible:NAME.",
  );
}
