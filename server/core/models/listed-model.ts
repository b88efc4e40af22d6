import type { ModelEndpoint } from "./endpoint";
import type { ModelFacts } from "./model-facts";
import { costUsd } from "./price";
import { NO_USAGE, type TokenUsage } from "./usage";

/** A model that can chat, as its provider's own list describes it. What is missing, the list does not say. */
export interface ListedModel {
  /** What follows the colon in a model's id. */
  name: string;
  title?: string;
  /** Other names that call the same model. */
  aliases?: string[];
  /** The model behind a name that a person chose, such as a deployment's. */
  basedOn?: string;
  /** As YYYY-MM-DD. */
  releasedOn?: string;
  /** Without one, it is in ordinary use. A deprecated model still answers, and a retired one does not. */
  stage?: "preview" | "deprecated" | "retired";
  /** What the provider quotes, in dollars per million tokens. It counts towards a budget only once a person saves it. */
  price?: {
    inputPerMillion: number;
    outputPerMillion: number;
    cacheReadPerMillion?: number;
    cacheWritePerMillion?: number;
  };
  /** Higher is stronger, within one list: a score for coding, or a local model's billions of parameters. */
  strength?: number;
  /** Its server has this one model, and does not look at the name in a request. */
  takesAnyName?: boolean;
  /** Its server chooses the window as it loads the model, so the window in `facts` may be missing or out of date. */
  windowIsSetOnLoad?: boolean;
  facts: ModelFacts;
}

/** Gives the connection's models that can chat, or null where its server has no list. */
export type ListModels = (access: ModelEndpoint) => Promise<ListedModel[] | null>;

/** What the price list asks of a short prompt. */
export function priceListRates(model: string, baseUrl?: string): ListedModel["price"] {
  const perMillion = (usage: Partial<TokenUsage>): number | null => {
    const cost = costUsd({ model, baseUrl, usage: { ...NO_USAGE, ...usage } });
    return cost && Number((cost * 1000).toPrecision(6));
  };
  const outputPerMillion = perMillion({ outputTokens: 1000 });
  if (outputPerMillion === null) return undefined;
  return {
    inputPerMillion: perMillion({ inputTokens: 1000 }) ?? 0,
    outputPerMillion,
    cacheReadPerMillion: perMillion({ inputTokens: 1000, cacheReadTokens: 1000 }) ?? 0,
  };
}

/** What a name can carry besides the model: Gemini's folder, a date, Vertex's version or Ollama's default tag. */
const DECORATION = /^models\/|-\d{4}-?\d\d-?\d\d$|@\w+$|:latest$/g;

/** The entry that a name calls. Lists leave out the aliases that drop a date, and those that add a route. */
export function findListed(models: ListedModel[], name: string): ListedModel | undefined {
  const wanted = name.toLowerCase();
  const called = (fits: (listed: string) => boolean): ListedModel | undefined =>
    models.find((model) => fits(model.name.toLowerCase())) ??
    models.find(({ aliases = [] }) => aliases.some((alias) => fits(alias.toLowerCase())));
  return (
    called((listed) => listed === wanted) ??
    called((listed) => listed.replace(DECORATION, "") === wanted) ??
    called((listed) => listed === wanted.replace(/^models\/|@\w+$/g, "")) ??
    called((listed) => listed.includes("/") && !listed.includes(":") && wanted.startsWith(`${listed}:`)) ??
    models.find(({ takesAnyName }) => takesAnyName)
  );
}
