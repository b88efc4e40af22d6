import type { LanguageModelV3GenerateResult, LanguageModelV3StreamPart, LanguageModelV3Usage } from "@ai-sdk/provider";
import type { ReplyTurn } from "@/server/core/agents/turn";
import type { TokenUsage } from "@/server/core/models/usage";
import { storable } from "@/server/core/text/storable";
import { isFromOllama } from "./ollama-window";

export interface Reply {
  parts: ReplyTurn["parts"];
  truncated: boolean;
  /** Null if the server sent no counts. */
  usage: TokenUsage | null;
  fromOllama: boolean;
  prefix?: ReplyTurn["prefix"];
}

type Prose = Extract<ReplyTurn["parts"][number], { text: string }>;

/** Text that is not JSON stays text, and goes back to the model as invalid arguments. */
function parseInput(json: string): unknown {
  try {
    return JSON.parse(json.trim() || "{}");
  } catch {
    return storable(json);
  }
}

function tokenUsage({ inputTokens, outputTokens }: LanguageModelV3Usage): TokenUsage | null {
  if (!inputTokens.total && !outputTokens.total) return null;
  return {
    inputTokens: inputTokens.total ?? 0,
    cacheReadTokens: inputTokens.cacheRead ?? 0,
    cacheWriteTokens: inputTokens.cacheWrite ?? 0,
    outputTokens: outputTokens.total ?? 0,
  };
}

/** A whole answer, as the stream that would have carried it. */
export function eventsOf({ content, usage, finishReason }: LanguageModelV3GenerateResult): LanguageModelV3StreamPart[] {
  const events = content.map((part, index): LanguageModelV3StreamPart => {
    if (part.type !== "text" && part.type !== "reasoning") return part;
    return { type: `${part.type}-delta`, id: String(index), delta: part.text, providerMetadata: part.providerMetadata };
  });
  return [...events, { type: "finish", usage, finishReason }];
}

/** Rejects if the stream fails or stops before its end. */
export async function readReply(
  stream: ReadableStream<LanguageModelV3StreamPart> | LanguageModelV3StreamPart[],
  onText: (delta: string) => void,
): Promise<Reply> {
  const parts: ReplyTurn["parts"] = [];
  const open = new Map<string, Prose>();
  let finish: Extract<LanguageModelV3StreamPart, { type: "finish" }> | undefined;
  let fromOllama = false;
  for await (const event of stream) {
    switch (event.type) {
      case "text-start":
      case "reasoning-start":
      case "text-delta":
      case "reasoning-delta":
      case "text-end":
      case "reasoning-end": {
        const type = event.type.startsWith("text") ? "text" : "reasoning";
        const key = `${type}:${event.id}`;
        const known = event.type.endsWith("start") ? undefined : open.get(key);
        const part: Prose = known ?? { type, text: "" };
        if (!known) parts.push(part);
        open.set(key, part);
        if ("delta" in event) part.text += event.delta;
        if (event.providerMetadata) part.providerOptions = event.providerMetadata;
        if (event.type === "text-delta") onText(event.delta);
        break;
      }
      case "tool-call":
        parts.push({
          type: "call",
          id: event.toolCallId,
          tool: event.toolName,
          input: parseInput(event.input),
          ...(event.providerMetadata && { providerOptions: event.providerMetadata }),
        });
        break;
      case "raw":
        fromOllama ||= isFromOllama(event.rawValue);
        break;
      case "finish":
        finish = event;
        break;
      case "error":
        throw event.error;
    }
  }
  const usage = finish ? tokenUsage(finish.usage) : null;
  const reason = finish?.finishReason;
  if (!reason || reason.unified === "error" || (reason.unified === "other" && !reason.raw && !usage)) {
    throw new Error("the reply stopped before its end");
  }
  for (const part of parts) if (part.type === "text") part.text = storable(part.text);
  return { parts, truncated: reason.unified === "length", usage, fromOllama };
}
