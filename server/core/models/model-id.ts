import { MillwrightError } from "@/server/core/errors";
import { PROVIDERS, type Provider } from "./providers";

export interface ModelId {
  provider: Provider;
  /** It tells a second connection to a provider from the first. */
  label?: string;
  /** `provider`, or `provider/label`. */
  connection: string;
  name: string;
}

/** Reads `PROVIDER:NAME` or `PROVIDER/LABEL:NAME`. The name may hold colons, as Ollama's do. */
export function parseModelId(id: string): ModelId {
  const [, prefix, given, name] = /^([^:/\s]+)(?:\/([a-z][a-z\d-]{0,31}))?:\s*(\S.{0,299})$/i.exec(id.trim()) ?? [];
  const provider = PROVIDERS.find((known) => known === prefix?.toLowerCase());
  if (!provider || !name) {
    throw new MillwrightError(
      "invalid",
      `"${id.slice(0, 100)}" is not a model. Write PROVIDER:NAME. The providers are ${PROVIDERS.join(", ")}.`,
    );
  }
  const label = given?.toLowerCase();
  return { provider, label, connection: label ? `${provider}/${label}` : provider, name };
}

/** The one spelling under which a model is stored and compared. */
export function normalModelId(id: string): string {
  const { connection, name } = parseModelId(id);
  return `${connection}:${name}`;
}
