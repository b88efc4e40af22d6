import type { ChatMessage } from "../chat-protocol";

/** One pixel. */
export const PNG_URL =
  "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

export const system: ChatMessage = { role: "system", content: "Be brief." };
export const user: ChatMessage = { role: "user", content: "Read it." };
export const said: ChatMessage = { role: "assistant", content: "Done." };
export const picture: ChatMessage = { role: "user", content: [{ type: "image_url", image_url: { url: PNG_URL } }] };

export function calling(ids = ["abcdefgh1"], { name = "read", json = "{}" } = {}): ChatMessage {
  const calls = ids.map((id) => ({ id, type: "function", function: { name, arguments: json } }));
  return { role: "assistant", content: "", tool_calls: calls };
}

export function result(id = "abcdefgh1"): ChatMessage {
  return { role: "tool", tool_call_id: id, content: "Its text." };
}

export function tool(fields: object = {}): object {
  const parameters = { type: "object", properties: { file_path: { type: "string" } } };
  return { type: "function", function: { name: "read", parameters, ...fields } };
}
