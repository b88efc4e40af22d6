import type { ChatBody, ChatMessage } from "../chat-protocol";
import type { ModelCall } from "../provider-server";

export interface ReasoningDetail {
  type: "reasoning.text" | "reasoning.summary" | "reasoning.encrypted";
  format: string;
  index: number;
  id?: string;
  text?: string;
  summary?: string;
  signature?: string;
  data?: string;
}

interface Reasoning {
  effort?: string | null;
  max_tokens?: number;
  enabled?: boolean;
}

export function reasoningOf(body: ChatBody): Reasoning {
  return { effort: body.reasoning_effort, ...(body.reasoning as Reasoning | undefined) };
}

export function isSwitchedOff({ effort, enabled }: Reasoning): boolean {
  return effort === "none" || enabled === false;
}

export function thinks({ body, model }: ModelCall<ChatBody>): boolean {
  const asked = reasoningOf(body);
  const isAsked = Boolean(asked.effort ?? asked.max_tokens ?? asked.enabled) && !isSwitchedOff(asked);
  return model.alwaysThinks || (isAsked && model.thinking !== "none");
}

export function detailsOf(message: ChatMessage, format: string): ReasoningDetail[] {
  return ((message.reasoning_details ?? []) as ReasoningDetail[]).filter((detail) => detail.format === format);
}
