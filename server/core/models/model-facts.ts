import type { Effort } from "./effort";

/** What a provider says of one of its models, or a refusal has shown. What is missing is unknown. */
export interface ModelFacts {
  /** Tokens of input and output together. */
  window?: number;
  /** The most tokens that one reply may have. */
  outputLimit?: number;
  /** Its compatible server wants that limit as `max_completion_tokens`, and refuses `max_tokens`. */
  refusesMaxTokens?: boolean;
  /** Its compatible server gives reasoning, but refuses a request that holds any. */
  refusesReasoning?: boolean;
  callsTools?: boolean;
  seesImages?: boolean;
  /** Whether it takes a level of effort, a number of tokens to think in, or neither. */
  thinking?: "effort" | "budget" | "none";
  /** The levels that it takes, where the provider lists them. */
  efforts?: Effort[];
  /** False where it refuses cache marks. */
  takesCacheMarks?: boolean;
  /** False where it caches, but refuses to be asked to do so for an hour or more. */
  cachesForAnHour?: boolean;
  /** Who made it, in lower case, where a provider serves the models of several makers: `anthropic`, `google`. */
  maker?: string;
}
