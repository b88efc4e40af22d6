import { type ModelEndpoint, providerOf } from "./endpoint";
import { findListed, type ListedModel } from "./listed-model";
import { parseModelId } from "./model-id";
import type { Provider } from "./providers";

const MAX_SUGGESTIONS = 6;
/** These serve only what they list. The others also answer to aliases, or to any name. */
const LISTS_EVERY_NAME: Provider[] = ["azure", "ollama", "vllm"];

function letterPairs(name: string): Set<string> {
  const text = `^${name.toLowerCase()}$`;
  return new Set([...text.slice(1)].map((letter, index) => text[index] + letter));
}

/** The names that are in use, by the share of letter pairs that they have in common with `name`. */
export function nearestNames(models: ListedModel[], name: string): string[] {
  const wanted = letterPairs(name);
  return models
    .filter(({ stage, facts }) => stage !== "retired" && facts.callsTools !== false)
    .map((model) => {
      const pairs = [...letterPairs(model.name)];
      const likeness = pairs.filter((pair) => wanted.has(pair)).length / (pairs.length + wanted.size);
      return { name: model.name, likeness };
    })
    .sort((a, b) => b.likeness - a.likeness)
    .map((model) => model.name);
}

export interface NameProblem {
  text: string;
  /** Whether a call would certainly fail. */
  isSure: boolean;
}

/** What the list has against a model's name, with the names that exist. */
export function nameProblem(access: ModelEndpoint, models: ListedModel[] | null): NameProblem | null {
  const { connection, name } = parseModelId(access.id);
  const listed = models && findListed(models, name);
  if (!models || (listed && listed.stage !== "retired")) return null;
  const names = nearestNames(models, name);
  const shown = names.slice(0, MAX_SUGGESTIONS).map((each) => `${connection}:${each}`);
  const rest = names.length > shown.length ? ` \`millwright models ${connection}\` lists all ${names.length}.` : "";
  const others =
    shown.length > 0
      ? `These exist, nearest first: ${shown.join(", ")}.${rest}`
      : "It lists no model that can call tools.";
  return {
    text: `${access.id} ${listed ? "is retired" : `is not in the list of ${connection}`}. ${others}`,
    isSure: Boolean(listed) || LISTS_EVERY_NAME.includes(providerOf(access)),
  };
}
