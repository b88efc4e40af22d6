export interface CacheMark {
  type: string;
  ttl?: "5m" | "1h";
}

export interface Block {
  type: string;
  text?: string;
  thinking?: string;
  signature?: string;
  id?: string;
  name?: string;
  input?: unknown;
  tool_use_id?: string;
  content?: string | Block[];
  is_error?: boolean;
  source?: object;
  cache_control?: CacheMark | null;
}

export interface Message {
  role: "user" | "assistant" | "system";
  content: string | Block[];
}

export interface MessagesBody {
  max_tokens: number;
  messages: Message[];
  system?: string | Block[];
  tools?: {
    name: string;
    type?: string | null;
    description?: string;
    input_schema?: Record<string, unknown>;
    defer_loading?: boolean;
    cache_control?: CacheMark | null;
  }[];
  tool_choice?: { type: string };
  thinking?: {
    type: string;
    budget_tokens?: number;
    display?: string | null;
    block_binding?: { prefix_mismatch_behavior?: string | null } | null;
  };
  output_config?: { effort?: string | null };
  cache_control?: CacheMark | null;
  temperature?: number;
  top_p?: number;
  top_k?: number;
  anthropic_version?: string;
  anthropic_beta?: string[];
}

export interface PlacedBlock {
  /** As the API names it in an error: `messages.1.content.0`. */
  path: string;
  role: Message["role"];
  block: Block;
}

export interface Turn {
  /** Of its first message. */
  index: number;
  role: Message["role"];
  blocks: PlacedBlock[];
}

export function blocksOf(content: string | Block[] = []): Block[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : content;
}

/** The API joins consecutive messages of one role into a turn. */
export function turnsOf({ messages }: MessagesBody): Turn[] {
  const turns: Turn[] = [];
  messages.forEach(({ role, content }, index) => {
    if (turns.at(-1)?.role !== role) turns.push({ index, role, blocks: [] });
    const placed = blocksOf(content).map((block, at) => ({ path: `messages.${index}.content.${at}`, role, block }));
    turns.at(-1)?.blocks.push(...placed);
  });
  return turns;
}

export function placedBlocks(body: MessagesBody): PlacedBlock[] {
  return turnsOf(body).flatMap(({ blocks }) => blocks);
}

/** Claude Code starts its system prompt with a line for billing that changes on each request, and the API takes it out. */
export function systemBlocks({ system }: MessagesBody): Block[] {
  return blocksOf(system).filter(({ text }) => !text?.startsWith("x-anthropic-billing-header:"));
}

export function isThinking({ type }: Block): boolean {
  return type === "thinking" || type === "redacted_thinking";
}

export function unmarked<Part extends { cache_control?: unknown; content?: string | Block[] }>(part: Part): object {
  const { cache_control: _, content, ...rest } = part;
  return content === undefined ? rest : { ...rest, content: blocksOf(content).map(unmarked) };
}

/** From the user's latest prompt on. Results of tools are no prompt. */
export function turnUnderWay(body: MessagesBody): Turn[] {
  const turns = turnsOf(body);
  return turns.slice(
    turns.findLastIndex(({ role, blocks }) => role === "user" && blocks[0]?.block.type !== "tool_result"),
  );
}
