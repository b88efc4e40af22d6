import { type ChatBody, type ChatMessage, type ChatPart, partsOf } from "../chat-protocol";
import type { Block, CacheMark, Message, MessagesBody } from "../claude/messages-body";
import type { ModelCall } from "../provider-server";
import { argumentsOf } from "./openai-style";
import { detailsOf, reasoningOf, thinks } from "./openrouter-reasoning";

export const CLAUDE_FORMAT = "anthropic-claude-v1";
/** Of `max_tokens`: https://openrouter.ai/docs/guides/best-practices/reasoning-tokens. */
const BUDGET_SHARES: Record<string, number> = { max: 0.95, xhigh: 0.95, high: 0.8, low: 0.2, minimal: 0.1 };
const MIN_BUDGET = 1_024;

const translated = new WeakMap<object, ModelCall<MessagesBody>>();

function markOf(holder: object): { cache_control?: CacheMark } {
  const { cache_control } = holder as { cache_control?: CacheMark };
  return cache_control ? { cache_control } : {};
}

function blockOf(part: ChatPart): Block {
  if (part.type !== "image_url") return { type: part.type, text: part.text, ...markOf(part) };
  const [, media_type, data] = (part.image_url as { url: string }).url.split(/:|;base64,/);
  return { type: "image", source: { type: "base64", media_type, data }, ...markOf(part) };
}

function contentOf(message: ChatMessage): Block[] {
  const { content } = message;
  return typeof content === "string" && content ? [{ type: "text", text: content }] : partsOf(message).map(blockOf);
}

/** A mark on a message goes on its last block. */
function blocksFor(message: ChatMessage): Block[] {
  const blocks: Block[] =
    message.role === "tool"
      ? [{ type: "tool_result", tool_use_id: message.tool_call_id, content: contentOf(message) }]
      : [
          ...detailsOf(message, CLAUDE_FORMAT).map(({ text = "", signature }) => ({
            type: "thinking",
            thinking: text,
            signature,
          })),
          ...contentOf(message),
          ...(message.tool_calls ?? []).map((call) => ({
            type: "tool_use",
            id: call.id,
            name: call.function.name,
            input: argumentsOf(call),
          })),
        ];
  return blocks.map((block, index) => (index === blocks.length - 1 ? { ...block, ...markOf(message) } : block));
}

function thinkingFields(call: ModelCall<ChatBody>, maxTokens: number): Partial<MessagesBody> {
  if (!thinks(call)) return {};
  const { effort, max_tokens: asked } = reasoningOf(call.body);
  if (call.model.thinking !== "budget") {
    return { thinking: { type: "adaptive", display: "summarized" }, output_config: { effort } };
  }
  const budget = asked ?? Math.floor(maxTokens * (BUDGET_SHARES[effort ?? ""] ?? 0.5));
  return { thinking: { type: "enabled", budget_tokens: Math.max(MIN_BUDGET, budget) } };
}

function translate(call: ModelCall<ChatBody>): MessagesBody {
  const { body, model, request } = call;
  const isSystem = ({ role }: ChatMessage): boolean => role === "system" || role === "developer";
  const maxTokens = Math.min(request.maxOutputTokens ?? Infinity, model.outputLimit);
  const messageFor = (message: ChatMessage): Message => ({
    role: message.role === "assistant" ? "assistant" : "user",
    content: blocksFor(message),
  });
  return {
    max_tokens: maxTokens,
    system: body.messages.filter(isSystem).flatMap(blocksFor),
    messages: body.messages.filter((message) => !isSystem(message)).map(messageFor),
    tools: body.tools?.map((tool) => {
      const { name, description, parameters } = tool.function;
      return { name, description, input_schema: parameters, ...markOf(tool) };
    }),
    ...thinkingFields(call, maxTokens),
    ...markOf(body),
  };
}

/** The call that OpenRouter makes to Claude for this one, so that Claude's own rules and cache apply. */
export function asClaudeCall(call: ModelCall<ChatBody>): ModelCall<MessagesBody> {
  const claudeCall = translated.get(call) ?? { ...call, body: translate(call) };
  translated.set(call, claudeCall);
  return claudeCall;
}
