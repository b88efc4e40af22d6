/** A tool as a model, or an outside agent, is told of it. */
export interface DescribedTool {
  name: string;
  description: string;
  inputSchema: object;
}

export interface ToolCall {
  id: string;
  tool: string;
  input: unknown;
  /** What the model wrote, if that was only nearly this call. */
  written?: string;
}

export interface PromptTurn {
  kind: "prompt";
  /** A prompt with this id is recorded once, however often its work restarts. */
  id: string;
  /** On a conversation's first prompt, and on a later one if the agent's instructions have changed. */
  system?: string;
  /** A person wrote it while the agent was at work. */
  isMessage?: boolean;
  text: string;
}

export interface ReplyTurn {
  kind: "reply";
  /** In the order that the model gave them. `providerOptions` holds what must go back, such as a signature. */
  parts: (({ type: "text" | "reasoning"; text: string } | ({ type: "call" } & ToolCall)) & {
    providerOptions?: Record<string, Record<string, unknown>>;
  })[];
  /** Input plus output of the call, as the provider counted them. */
  contextTokens: number;
  /** `provider:name`. Another model is not sent this one's reasoning. */
  model?: string;
  /** A hash of the request that it answered. Its reasoning is signed for that request, and goes back after no other. */
  prefix?: string;
  /** The reply stopped at the limit on output. */
  truncated?: boolean;
  /** The server could not read the model's output, and said this. The reply has no parts. */
  rejected?: string;
  /** The model or its provider refused to answer. This is for a person to read, and the reply has no parts. */
  refusal?: string;
  /** The server refused the reasoning of the replies before this one, so that is not sent again. */
  dropsEarlierReasoning?: boolean;
  /** The names of images in the results just before this that the model was not sent, as when its server refused them. */
  unsentImages?: string[];
}

export interface Image {
  name: string;
  base64: string;
  /** Without one, it is a PNG. */
  mediaType?: string;
}

export function mediaTypeOf({ mediaType = "image/png" }: Image): string {
  return mediaType;
}

/** As the content of an MCP result. */
export function mcpImage(image: Image): { type: "image"; data: string; mimeType: string } {
  return { type: "image", data: image.base64, mimeType: mediaTypeOf(image) };
}

export interface ResultTurn {
  kind: "result";
  callId: string;
  tool: string;
  output: string;
  isError: boolean;
  /** A tool may give any PNG, JPEG, GIF or WebP. The journal fits it to what providers take. */
  images?: Image[];
}

export interface CompactionTurn {
  kind: "compaction";
  summary: string;
  /** The index of the first earlier turn that is still sent. */
  keepFrom: number;
}

/** One step of a conversation. Each is logged once; a request is rebuilt from them. */
export type Turn = PromptTurn | ReplyTurn | ResultTurn | CompactionTurn;

export function textOf({ parts }: Pick<ReplyTurn, "parts">): string {
  return parts.map((part) => (part.type === "text" ? part.text : "")).join("");
}
