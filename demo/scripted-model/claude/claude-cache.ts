import type { CachePart } from "../marked-cache";
import type { ModelCall } from "../provider-server";
import {
  type Block,
  blocksOf,
  type CacheMark,
  isThinking,
  type MessagesBody,
  type PlacedBlock,
  placedBlocks,
  systemBlocks,
  turnUnderWay,
  unmarked,
} from "./messages-body";

function ttlOf(mark?: CacheMark | null): CachePart["ttl"] {
  return mark ? (mark.ttl ?? "5m") : undefined;
}

function partOf(
  path: string,
  block: Pick<Block, "cache_control" | "content">,
  more?: object,
): CachePart & { path: string } {
  const inner = blocksOf(block.content).findLast(({ cache_control }) => cache_control);
  return { path, value: { ...more, ...unmarked(block) }, ttl: ttlOf(block.cache_control ?? inner?.cache_control) };
}

/** Models before Opus 4.5 forget the thinking of earlier turns, so a new prompt loses the cache from the first thought on. */
function keptBlocks({ body, model }: ModelCall<MessagesBody>): PlacedBlock[] {
  if (model.released >= "2025-11-01") return placedBlocks(body);
  const current = new Set(turnUnderWay(body).flatMap(({ blocks }) => blocks.map(({ path }) => path)));
  return placedBlocks(body).filter(({ block, path }) => !isThinking(block) || current.has(path));
}

/**
 * The prompt in the order in which it is cached: tools, system, messages.
 * Source: https://platform.claude.com/docs/en/build-with-claude/prompt-caching
 */
export function cacheParts(call: ModelCall<MessagesBody>): (CachePart & { path: string })[] {
  const { body, request } = call;
  // A change to any of these loses the messages. On some real models, thinking and effort lose the rest too.
  const { thinking, output_config, tool_choice } = body;
  const hasImages = request.images.length > 0 || undefined;
  const settings = [
    thinking?.type,
    thinking?.budget_tokens,
    output_config?.effort,
    tool_choice?.type ?? "auto",
    hasImages,
  ];
  const parts = [
    ...(body.tools ?? []).map((tool, index) => partOf(`tools.${index}`, tool)),
    ...systemBlocks(body).map((block, index) => partOf(`system.${index}`, block)),
    ...keptBlocks(call).map(({ path, role, block }, index) => partOf(path, block, index ? { role } : { settings })),
  ];
  const last = parts.at(-1);
  if (last) last.ttl ??= ttlOf(body.cache_control);
  return parts;
}

/** Real minimums are from 512 to 4,096 tokens, by model. These two stand for them. */
export function minimumCached({ model }: ModelCall<unknown>): number {
  return model.thinking === "budget" ? 4_096 : 1_024;
}
