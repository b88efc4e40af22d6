import type { IncomingHttpHeaders } from "node:http";
import type { Provider } from "@/server/core/models/providers";
import type { TokenUsage } from "@/server/core/models/usage";

export interface ScriptedMessage {
  role: "user" | "assistant" | "tool";
  text: string;
  /** Only Messages and Converse say whether a tool failed. */
  isError?: boolean;
}

/** A request in one shape, whichever protocol carried it. */
export interface ScriptedRequest {
  provider: Provider;
  protocol: "messages" | "responses" | "chat" | "gemini" | "converse";
  role: string;
  issue: string | undefined;
  attempt: number | undefined;
  model: string;
  system: string;
  messages: ScriptedMessage[];
  /** The latest prompt. A reminder to use a tool is not a prompt. */
  prompt: string;
  /** Tool results since the last reply. */
  results: ScriptedMessage[];
  /** Replies since the latest prompt. */
  step: number;
  tools: string[];
  maxOutputTokens?: number;
  /** Every image in the conversation, in order. */
  images: { mediaType: string; bytes: Buffer }[];
  headers: IncomingHttpHeaders;
  body: Record<string, unknown>;
}

export interface ScriptedAnswer {
  text?: string;
  reasoning?: string;
  /** An `input` that is a string is sent as it is, so that it can be malformed. */
  calls?: { tool: string; input: unknown; namespace?: string }[];
  /** The model declines, for this reason. Any text and calls are sent first. */
  refusal?: string;
  /** Ends as if at the output limit, with the last call half written. A reply over the limit does so unasked. */
  atOutputLimit?: boolean;
  /** An error event in place of the stream's last events, after the input's counts where the protocol sends them early. */
  failure?: ScriptedError;
  delayMs?: number;
  /** Stops before the stream's last events: `true` drops the connection, `cleanly` ends the response. */
  cut?: true | "cleanly";
  /** Holds back the stream's last events until this resolves. */
  stall?: Promise<unknown>;
  /** Replaces the counts, which are otherwise a token for every four characters. */
  usage?: Partial<TokenUsage>;
}

export interface ScriptedError {
  status: number;
  message?: string;
  code?: string;
  headers?: Record<string, string>;
  delayMs?: number;
}

export type ScriptedReply = ScriptedAnswer | ScriptedError;
export type Script = (request: ScriptedRequest) => ScriptedReply | Promise<ScriptedReply>;
