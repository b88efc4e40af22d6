import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readText } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import { messageOf } from "@/server/core/errors";
import { variablesOf } from "@/server/core/models/endpoint";
import type { Provider } from "@/server/core/models/providers";
import type { TokenUsage } from "@/server/core/models/usage";
import { chatProtocol } from "./chat-protocol";
import { imagesIn, refuseImages } from "./images";
import { messagesProtocol } from "./messages-protocol";
import type { Protocol, Served } from "./protocol";
import { responsesProtocol } from "./responses-protocol";
import type { Script, ScriptedAnswer, ScriptedError, ScriptedReply, ScriptedRequest } from "./script";

export interface KeptRequest extends ScriptedRequest {
  receivedAt: number;
  answeredAt?: number;
  reply?: ScriptedReply;
  /** Set once the whole reply has been served. */
  usage?: TokenUsage;
}

export interface ScriptedModel {
  url: string;
  apiKey: string;
  /** Those that carried the right key, in order of arrival. */
  requests: KeptRequest[];
  /** The sum over whole replies. */
  usage: TokenUsage;
  env(provider?: Provider): Record<string, string>;
  access(provider?: Provider): { id: string; apiKey: string; baseUrl: string };
  close(): Promise<void>;
}

const PROTOCOLS: Record<string, Protocol> = {
  "/v1/messages": messagesProtocol,
  "/v1/responses": responsesProtocol,
  "/v1/chat/completions": chatProtocol,
};
const TOKENS_PER_IMAGE = 1_500;
const NOT_A_PROMPT = /^\s*<(reminder|screenshots|system-reminder)>/;

function normalise(protocol: Protocol, { headers }: IncomingMessage, body: Record<string, unknown>): ScriptedRequest {
  const read = protocol.read(body);
  const { messages } = read;
  const promptAt = messages.findLastIndex(({ role, text }) => role === "user" && !NOT_A_PROMPT.test(text));
  const replyAt = messages.findLastIndex(({ role }) => role === "assistant");
  const attempt = headers["x-millwright-attempt"];
  return {
    ...read,
    protocol: protocol.name,
    role: String(headers["x-millwright-role"] ?? ""),
    issue: headers["x-millwright-issue"]?.toString(),
    attempt: attempt ? Number(attempt) : undefined,
    model: String(body.model),
    prompt: messages[promptAt]?.text ?? "",
    results: messages.slice(replyAt + 1).filter(({ role }) => role === "tool"),
    step: messages.slice(promptAt + 1).filter(({ role }) => role === "assistant").length,
    images: imagesIn(body),
    headers,
    body,
  };
}

function serve(answer: ScriptedAnswer, model: string, requestLength: number): Served {
  const id = randomBytes(8).toString("hex");
  const { text = "", reasoning = "" } = answer;
  const calls = (answer.calls ?? []).map(({ input, ...call }, index) => ({
    ...call,
    id: `call_${id}_${index}`,
    json: typeof input === "string" ? input : JSON.stringify(input),
  }));
  const length = calls.reduce((sum, call) => sum + call.json.length, text.length + reasoning.length);
  const counted = { inputTokens: Math.ceil(requestLength / 4), outputTokens: Math.ceil(length / 4) + 1 };
  const usage = { ...counted, cacheReadTokens: 0, cacheWriteTokens: 0, ...answer.usage };
  return { id, model, text, reasoning, calls, usage };
}

function sendError(response: ServerResponse, protocol: Protocol, error: ScriptedError): void {
  response.writeHead(error.status, { "content-type": "application/json", ...error.headers });
  response.end(JSON.stringify(protocol.error(error)));
}

/** A loopback server that speaks the three model protocols and answers from a script. */
export async function startScriptedModel(script: Script, host = "127.0.0.1"): Promise<ScriptedModel> {
  const apiKey = `scripted-${randomBytes(16).toString("hex")}`;
  const requests: KeptRequest[] = [];
  const usage: TokenUsage = { inputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0, outputTokens: 0 };

  async function answer(protocol: Protocol, incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const receivedAt = Date.now();
    const left = new AbortController();
    response.once("close", () => left.abort(null));
    const raw = await readText(incoming);
    if (incoming.headers["x-api-key"] !== apiKey && incoming.headers.authorization !== `Bearer ${apiKey}`) {
      return sendError(response, protocol, { status: 401, message: "Incorrect API key provided" });
    }
    const request: KeptRequest = { ...normalise(protocol, incoming, JSON.parse(raw)), receivedAt };
    requests.push(request);
    const reply = refuseImages(request.images) ?? (await script(request));
    if (reply.delayMs) await delay(reply.delayMs, undefined, { signal: left.signal });
    if (left.signal.aborted) return;
    Object.assign(request, { reply, answeredAt: Date.now() });
    if ("status" in reply) return sendError(response, protocol, reply);

    // An image costs by its pixels, and not by the length of its data.
    const length = request.images.reduce(
      (sum, { bytes }) => sum - bytes.toString("base64").length + TOKENS_PER_IMAGE * 4,
      raw.length,
    );
    const served = serve(reply, request.model, length);
    const { opening, closing } = request.body.stream
      ? protocol.stream(served, request.body)
      : { opening: [], closing: [JSON.stringify(protocol.whole(served))] };
    response.writeHead(200, { "content-type": request.body.stream ? "text/event-stream" : "application/json" });
    if (reply.cut) {
      response.write(opening.join(""), () => (reply.cut === true ? response.destroy() : response.end()));
      return;
    }
    if (reply.stall) {
      response.write(opening.splice(0).join(""));
      await reply.stall;
    }
    request.usage = served.usage;
    for (const key of Object.keys(usage) as (keyof TokenUsage)[])
      usage[key] = (usage[key] ?? 0) + (served.usage[key] ?? 0);
    response.end([...opening, ...closing].join(""));
  }

  const server = createServer({ keepAliveTimeout: 60_000 }, (incoming, response) => {
    const protocol = PROTOCOLS[incoming.url?.split("?")[0] ?? ""];
    if (!protocol) return sendError(response, chatProtocol, { status: 404, message: `No route ${incoming.url}` });
    answer(protocol, incoming, response).catch((error) => {
      // Not a 5xx: a client would take that for an outage, and wait for ever on a broken script.
      if (!response.destroyed) sendError(response, protocol, { status: 400, message: `Script: ${messageOf(error)}` });
    });
  });
  await once(server.listen(0, host), "listening");
  const url = `http://${host}:${(server.address() as AddressInfo).port}`;

  const access: ScriptedModel["access"] = (provider = "anthropic") => ({
    id: `${provider}:scripted`,
    apiKey,
    baseUrl: provider === "anthropic" ? url : `${url}/v1`,
  });
  return {
    url,
    apiKey,
    requests,
    usage,
    access,
    env(provider = "anthropic") {
      const { id, baseUrl } = access(provider);
      const names = variablesOf(id);
      return { MILLWRIGHT_MODEL: id, [names.key]: apiKey, [names.baseUrl]: baseUrl };
    },
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}
