import type { CachePart } from "../marked-cache";
import type { ModelCall } from "../provider-server";
import {
  type Block,
  blocksOf,
  type CacheMark,
  type MessagesBody,
  placedBlocks,
  systemBlocks,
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

/** The prompt in the order in which it is cached: tools, system, messages. */
export function cacheParts({ body, request }: ModelCall<MessagesBody>): (CachePart & { path: string })[] {
  // A change to any of these leaves the tools and the system prompt cached, and loses the messages.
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
    ...placedBlocks(body).map(({ path, role, block }, index) => partOf(path, block, index ? { role } : { settings })),
  ];
  const last = parts.at(-1);
  if (last) last.ttl ??= ttlOf(body.cache_control);
  return parts;
}

/** The models that take only a budget for thinking include those with the highest minimum. */
export function minimumCached({ model }: ModelCall<unknown>): number {
  return model.thinking === "budget" ? 4_096 : 1_024;
}
