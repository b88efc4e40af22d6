import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { scriptedSession } from "@/e2e/support/agent-session";
import { wireRoute } from "@/server/core/agents/wire-route";
import { Journal } from "../journal";
import { openModel } from "../model/open-model";
import { relayCall } from "./relay-call";

/** What reaches a server of this provider when an agent sends `request`, and 4,000 tokens of output are reserved. */
async function relayed(provider, protocol, request, facts = {}) {
  const seen = {};
  const server = createServer(async (incoming, response) => {
    if (incoming.method === "POST")
      Object.assign(seen, { path: incoming.url, headers: incoming.headers, body: await json(incoming) });
    response.writeHead(400).end("{}");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const { session, host } = await scriptedSession(() => ({}));
  host.reserve = async () => ({ id: "r", maxOutputTokens: 4_000 });
  const baseUrl = `http://127.0.0.1:${server.address().port}`;
  const access = { id: `${provider}:m`, baseUrl, apiKey: "THE-KEY", effort: "high" };
  const caller = { session, role: "coder", journal: new Journal(host), model: { ...(await openModel(access)), facts } };
  await relayCall(caller, { route: wireRoute(access, protocol), request, tools: [], toTurn: () => null });
  const keys = Object.entries(seen.headers).filter(([, value]) => value.includes("THE-KEY"));
  return { ...seen, key: keys.join(" ") };
}

const messages = [{ role: "user", content: "Hello" }];

test.each([
  ["openai-compatible", "messages", "/messages", "x-api-key,THE-KEY", "max_tokens"],
  ["deepseek", "messages", "/anthropic/v1/messages", "x-api-key,THE-KEY", "max_tokens"],
  ["vllm", "messages", "/v1/messages", "authorization,Bearer THE-KEY", "max_tokens"],
  ["azure", "responses", "/openai/v1/responses", "api-key,THE-KEY", "max_output_tokens"],
  ["azure", "chat", "/openai/v1/chat/completions", "api-key,THE-KEY", "max_completion_tokens"],
  ["google", "chat", "/v1beta/openai/chat/completions", "authorization,Bearer THE-KEY", "max_tokens"],
  ["anthropic", "chat", "/v1/chat/completions", "authorization,Bearer THE-KEY", "max_tokens"],
  ["openrouter", "chat", "/chat/completions", "authorization,Bearer THE-KEY", "max_tokens"],
])("%s gets %s at %s, with its key and the reserved limit", async (provider, protocol, path, key, field) => {
  const seen = await relayed(provider, protocol, { messages }, { thinking: "budget" });
  expect(seen).toMatchObject({ path, key });
  expect(seen.body).toEqual(expect.objectContaining({ messages, model: "m", [field]: 4_000 }));
});

test("an agent's thinking budget fits inside what was reserved, beside the answer", async () => {
  const request = { messages, max_tokens: 32_000, thinking: { type: "enabled", budget_tokens: 31_999 } };
  const { body } = await relayed("anthropic", "messages", request, { thinking: "budget" });
  expect(body).toMatchObject({ max_tokens: 4_000, thinking: { budget_tokens: 2_000 } });
});

test("a model that takes a budget gets one, though the agent asked for a level", async () => {
  const request = { messages, thinking: { type: "adaptive" }, output_config: { effort: "high" } };
  const { body } = await relayed("anthropic", "messages", request, { thinking: "budget" });
  expect([body.thinking, body.output_config]).toEqual([{ type: "enabled", budget_tokens: 2_000 }, {}]);
});

test("a model that cannot think is not asked to", async () => {
  const request = { input: messages, reasoning: { summary: "auto" }, include: ["reasoning.encrypted_content"] };
  const { body } = await relayed("openai", "responses", request, { thinking: "none" });
  expect(body).toEqual({ input: messages, model: "m", max_output_tokens: 4_000, store: false });
});

test("a stream's usage is asked for, except of Mistral, which refuses the field", async () => {
  const asked = async (provider) => (await relayed(provider, "chat", { messages, stream: true })).body.stream_options;
  expect([await asked("deepseek"), await asked("mistral")]).toEqual([{ include_usage: true }, undefined]);
});
