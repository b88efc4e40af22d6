import type { Provider } from "@/server/core/models/providers";
import { imagesIn } from "./images";
import type { Protocol } from "./protocol";
import type { Incoming } from "./provider-server";
import type { ScriptedRequest } from "./script";

const NOT_A_PROMPT = /^\s*<(reminder|screenshots|system-reminder)>/;
/** It is put between a result and the user where a provider demands it, and is no step of a script. */
const NOT_A_REPLY = "I have the results.";

function readConversation(protocol: Protocol, body: Record<string, unknown>): ReturnType<Protocol["read"]> {
  try {
    return protocol.read(body);
  } catch {
    // The provider's rules say what is wrong with such a body, in its own words.
    return { system: "", messages: [], tools: [] };
  }
}

export function readRequest(
  provider: Provider,
  protocol: Protocol,
  { headers, params, raw }: Incoming,
): ScriptedRequest {
  const body = JSON.parse(raw);
  const read = readConversation(protocol, body);
  const messages = read.messages.filter(({ role, text }) => role !== "assistant" || text !== NOT_A_REPLY);
  const promptAt = messages.findLastIndex(({ role, text }) => role === "user" && !NOT_A_PROMPT.test(text));
  const replyAt = messages.findLastIndex(({ role }) => role === "assistant");
  const attempt = headers["x-millwright-attempt"];
  return {
    maxOutputTokens: body.max_output_tokens ?? body.max_completion_tokens ?? body.max_tokens,
    ...read,
    provider,
    protocol: protocol.name,
    role: String(headers["x-millwright-role"] ?? ""),
    issue: headers["x-millwright-issue"]?.toString(),
    attempt: attempt ? Number(attempt) : undefined,
    model: params.model ?? String(body.model),
    prompt: messages[promptAt]?.text ?? "",
    results: messages.slice(replyAt + 1).filter(({ role }) => role === "tool"),
    step: messages.slice(promptAt + 1).filter(({ role }) => role === "assistant").length,
    images: imagesIn(body),
    headers,
    body,
  };
}
