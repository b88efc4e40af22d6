import type { SharedV3ProviderOptions } from "@ai-sdk/provider";
import type { Effort } from "@/server/core/models/effort";
import type { ModelFacts } from "@/server/core/models/model-facts";

/** What one request asks for, before it is put in a provider's terms. */
export interface Wanted {
  facts: ModelFacts;
  /** One that the model takes, as far as is known. Without one, it thinks as much as it does unasked. */
  effort?: Effort;
  /** Thinking included. */
  maxOutputTokens: number;
  /** The same for every request of a conversation, so that they reach the machine that has it cached. */
  cacheKey?: string;
  /** Whether the conversation may stand still for long, as a coder's does while gates run. */
  mayWait: boolean;
}

/** How a provider wants a request. */
export interface Dialect {
  providerOptions?: SharedV3ProviderOptions;
  /** Where its package wants another figure than the whole. */
  maxOutputTokens?: number;
  /** What asks it to cache all that comes before. */
  cacheMark?: SharedV3ProviderOptions;
  /** It takes no mark after a tool's result, and caches little, so only the instructions and the task are marked. */
  marksOnlyTheStart?: boolean;
  /** Its reasoning is signed for all that came before it, and is refused after anything else. */
  bindsReasoning?: boolean;
  /** It takes no earlier reasoning, not even its own. */
  refusesReasoning?: boolean;
  /** It refuses to go on from a tool's result unless the call came with its reasoning. */
  needsReasoningToGoOn?: boolean;
  /** What a call carries in place of a signature, when another model made it. */
  foreignCall?: SharedV3ProviderOptions;
  /** The user never speaks twice in a row, nor straight after a tool. */
  takesTurns?: boolean;
  /** It refuses a reply that holds both text and calls. */
  callsStandAlone?: boolean;
  /** A chat template renders the request. Some take only one call in a reply, and some only short ids. */
  usesTemplate?: boolean;
  /** Tools say whether their schemas are strict. */
  strictTools?: boolean;
}
