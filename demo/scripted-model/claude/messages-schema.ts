import { z } from "zod";

// Anthropic publishes its request types only as TypeScript: @anthropic-ai/sdk, src/resources/messages/messages.ts.

const opaque = (...names: string[]): Record<string, z.ZodOptional> =>
  Object.fromEntries(names.map((name) => [name, z.unknown().optional()]));

const cache_control = z.strictObject({ type: z.literal("ephemeral"), ttl: z.enum(["5m", "1h"]).optional() }).nullish();
const matching = (pattern: RegExp): z.ZodString =>
  z.string().regex(pattern, `String should match pattern '${pattern.source}'`);
const callId = matching(/^[a-zA-Z0-9_-]+$/);
const textOr = (block: z.ZodType): z.ZodType =>
  z.preprocess(
    (content) => (typeof content === "string" ? [{ type: "text", text: content }] : content),
    z.array(block),
  );

const text = z.strictObject({ type: z.literal("text"), text: z.string(), cache_control, ...opaque("citations") });
const image = z.strictObject({
  type: z.literal("image"),
  source: z.discriminatedUnion("type", [
    z.strictObject({
      type: z.literal("base64"),
      media_type: z.enum(["image/jpeg", "image/png", "image/gif", "image/webp"]),
      data: z.string(),
    }),
    z.looseObject({ type: z.enum(["url", "file"]) }),
  ]),
  cache_control,
  ...opaque("transformations"),
});
const uncheckedBlock = z.looseObject({
  type: z.enum([
    "document",
    "search_result",
    "tool_reference",
    "server_tool_use",
    "compaction",
    "tool_addition",
    "tool_removal",
  ]),
});
const block = z.discriminatedUnion("type", [
  text,
  image,
  uncheckedBlock,
  z.strictObject({ type: z.literal("thinking"), thinking: z.string(), signature: z.string() }),
  z.strictObject({ type: z.literal("redacted_thinking"), data: z.string() }),
  z.strictObject({
    type: z.literal("tool_use"),
    id: callId,
    name: z.string().min(1),
    input: z.record(z.string(), z.unknown(), "Input should be a valid dictionary"),
    cache_control,
    ...opaque("caller", "toolset_name"),
  }),
  z.strictObject({
    type: z.literal("tool_result"),
    tool_use_id: callId,
    content: textOr(z.discriminatedUnion("type", [text, image, uncheckedBlock])).optional(),
    is_error: z.boolean().optional(),
    cache_control,
    ...opaque("status", "toolset_name"),
  }),
]);

const customTool = z.strictObject({
  type: z.literal("custom").nullish(),
  name: matching(/^[a-zA-Z0-9_-]{1,128}$/),
  description: z.string().optional(),
  input_schema: z.looseObject({ type: z.literal("object") }),
  cache_control,
  ...opaque("allowed_callers", "defer_loading", "eager_input_streaming", "input_examples", "strict"),
});
/** Anthropic's own tools have a dated type, and fields of their own. */
const tool = z.preprocess(
  (given) => (/_\d{8}$/.test(Object(given).type) ? { name: "built_in", input_schema: { type: "object" } } : given),
  customTool,
);

const thinkingOptions = { display: z.enum(["summarized", "omitted"]).nullish() };

export const messagesSchema = z.strictObject({
  max_tokens: z.int().min(0),
  messages: z
    .array(z.strictObject({ role: z.enum(["user", "assistant", "system"]), content: textOr(block) }))
    .min(1, "at least one message is required"),
  system: textOr(text).optional(),
  tools: z.array(tool).optional(),
  tool_choice: z.looseObject({ type: z.enum(["auto", "any", "tool", "none"]) }).optional(),
  thinking: z
    .discriminatedUnion("type", [
      z.strictObject({
        type: z.literal("enabled"),
        budget_tokens: z.int().min(1024, "Input should be greater than or equal to 1024"),
        ...thinkingOptions,
      }),
      z.strictObject({ type: z.literal("adaptive"), ...thinkingOptions }),
      z.strictObject({ type: z.enum(["disabled", "between_tools"]) }),
    ])
    .optional(),
  output_config: z
    .strictObject({ effort: z.enum(["low", "medium", "high", "xhigh", "max"]).nullish(), ...opaque("format") })
    .optional(),
  metadata: z.strictObject({ user_id: z.string().max(512).nullish() }).optional(),
  temperature: z.number().min(0).max(1).optional(),
  stream: z.boolean().optional(),
  cache_control,
  ...opaque("top_p", "top_k", "stop_sequences", "container", "diagnostics", "inference_geo", "service_tier", "speed"),
});

/** Fields that need a beta, by the start of its name. Source: @anthropic-ai/sdk, src/resources/beta/messages/messages.ts. */
const BETA_FIELDS: Record<string, string> = {
  block_binding: "thinking-binding-controls-",
  clear_at: "mid-conversation-system-clear-at-",
  compaction: "compact-",
  context_management: "context-management-",
  fallbacks: "server-side-fallback-",
  mcp_servers: "mcp-client-",
  output_format: "structured-outputs-",
  task_budget: "task-budgets-",
};

/** `ownFields` are those that this way to Claude adds at the top, such as `model`. */
export function schemaProblem(body: object, betas: string[], ownFields: string[]): string | undefined {
  const hasBeta = (start?: string): boolean => start !== undefined && betas.some((beta) => beta.startsWith(start));
  // Claude Code's own betas allow fields and values that are not published.
  const isClaudeCode = hasBeta("claude-code-");
  for (const issue of messagesSchema.safeParse(body, { reportInput: true }).error?.issues ?? []) {
    if (issue.code === "invalid_value" && isClaudeCode) continue;
    if (issue.code !== "unrecognized_keys") {
      const isMissing = issue.code === "invalid_type" && issue.input === undefined;
      return `${issue.path.join(".")}: ${isMissing ? "Field required" : issue.message}`;
    }
    const isOwn = (key: string): boolean => issue.path.length === 0 && ownFields.includes(key);
    const extra = issue.keys.find((key) => !isClaudeCode && !isOwn(key) && !hasBeta(BETA_FIELDS[key]));
    if (extra) return `${[...issue.path, extra].join(".")}: Extra inputs are not permitted`;
  }
}
