import type { ModelFacts } from "./model-facts";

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
  facts: ModelFacts;
}
