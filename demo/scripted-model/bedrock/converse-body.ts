import type { Block, CacheMark, MessagesBody } from "../claude/messages-body";

export interface ConverseBlock {
  text?: string;
  json?: unknown;
  image?: { format: string; source: { bytes?: string } };
  toolUse?: { toolUseId: string; name: string; input: unknown };
  toolResult?: { toolUseId: string; content: ConverseBlock[]; status?: string };
  reasoningContent?: { reasoningText?: { text: string; signature?: string } };
  toolSpec?: { name: string; description?: string; inputSchema: { json?: Record<string, unknown> } };
  cachePoint?: CacheMark;
}

export interface ConverseBody {
  messages: { role: "user" | "assistant"; content: ConverseBlock[] }[];
  system?: ConverseBlock[];
  inferenceConfig?: { maxTokens?: number; temperature?: number; topP?: number };
  toolConfig?: { tools: ConverseBlock[]; toolChoice?: object };
  additionalModelRequestFields?: Partial<MessagesBody> & {
    reasoningConfig?: { type?: string; maxReasoningEffort?: string };
  };
}

function asClaudeBlock({ text, json, image, toolUse, toolResult, reasoningContent }: ConverseBlock): Block {
  if (image)
    return { type: "image", source: { type: "base64", media_type: `image/${image.format}`, data: image.source.bytes } };
  if (toolUse) return { type: "tool_use", id: toolUse.toolUseId, name: toolUse.name, input: toolUse.input };
  if (toolResult) {
    const { toolUseId, content, status } = toolResult;
    return {
      type: "tool_result",
      tool_use_id: toolUseId,
      content: content.map(asClaudeBlock),
      is_error: status === "error",
    };
  }
  if (!reasoningContent) return { type: "text", text: text ?? JSON.stringify(json ?? null) };
  return {
    type: "thinking",
    thinking: reasoningContent.reasoningText?.text,
    signature: reasoningContent.reasoningText?.signature,
  };
}

/** A cache point becomes a mark on what stands before it. */
function withMarks<Part>(blocks: ConverseBlock[], convert: (block: ConverseBlock) => Part): Part[] {
  return blocks.flatMap((block, index) => {
    if (block.cachePoint) return [];
    const point = blocks[index + 1]?.cachePoint;
    return [{ ...convert(block), ...(point && { cache_control: { ...point, type: "ephemeral" } }) }];
  });
}

/** The request as Bedrock hands it to Claude. */
export function asMessages(body: ConverseBody, outputLimit: number): MessagesBody {
  const { maxTokens = outputLimit, temperature, topP } = body.inferenceConfig ?? {};
  const [choice] = Object.keys(body.toolConfig?.toolChoice ?? {});
  return {
    max_tokens: maxTokens,
    temperature,
    top_p: topP,
    system: withMarks(body.system ?? [], asClaudeBlock),
    messages: body.messages.map(({ role, content }) => ({ role, content: withMarks(content, asClaudeBlock) })),
    tools: withMarks(body.toolConfig?.tools ?? [], ({ toolSpec }) => ({
      name: toolSpec?.name ?? "",
      description: toolSpec?.description,
      input_schema: toolSpec?.inputSchema.json,
    })),
    tool_choice: choice ? { type: choice } : undefined,
    ...body.additionalModelRequestFields,
  };
}
