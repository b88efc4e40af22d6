import type { ServerResponse } from "node:http";
import { setTimeout as delay } from "node:timers/promises";
import type { Provider } from "@/server/core/models/providers";
import type { TokenUsage } from "@/server/core/models/usage";
import type { Catalogue } from "./catalogue";
import { tokensIn } from "./count-tokens";
import type { Chunk } from "./protocol";
import type { CallRoute, Incoming, ModelCall, ProviderServer, Rule } from "./provider-server";
import { readRequest } from "./read-request";
import type { Script, ScriptedError, ScriptedReply, ScriptedRequest } from "./script";
import { serveAnswer } from "./serve-answer";

export interface KeptRequest extends ScriptedRequest {
  receivedAt: number;
  answeredAt?: number;
  reply?: ScriptedReply;
  /** Set once the whole reply has been served. */
  usage?: TokenUsage;
}

export interface Refusal {
  provider: Provider;
  rule: string;
  source: string;
  message: string | undefined;
  /** Not enumerable, so that a failed assertion prints the reason and not a whole conversation. */
  request: KeptRequest;
}

export interface Records {
  /** Model calls that carried the right credential, in order of arrival. */
  requests: KeptRequest[];
  /** Those that a rule refused. A script's own errors are not among them. */
  refusals: Refusal[];
  /** The sum over whole replies. */
  usage: TokenUsage;
}

export interface OpenProvider {
  provider: Provider;
  server: ProviderServer;
  catalogue: Catalogue;
}

type Broken = Pick<Rule, "name" | "source"> & { error: ScriptedError };

function firstBroken(rules: Rule[], call: ModelCall): Broken | undefined {
  for (const { name, source, check } of rules) {
    const error = check(call);
    if (error) return { name, source, error: typeof error === "string" ? { status: 400, message: error } : error };
  }
}

function join(chunks: Chunk[]): Buffer {
  return Buffer.concat(chunks.map((chunk) => Buffer.from(chunk)));
}

/** Answers one model call, or returns the error to send. */
export async function answerCall(
  { provider, server, catalogue }: OpenProvider,
  exchange: { route: CallRoute; incoming: Incoming; response: ServerResponse; receivedAt: number },
  script: Script,
  { requests, refusals, usage }: Records,
): Promise<ScriptedError | undefined> {
  const { route, incoming, response, receivedAt } = exchange;
  const request: KeptRequest = { ...readRequest(provider, route.protocol, incoming), receivedAt };
  requests.push(request);
  const refuse = ({ name, source, error }: Broken): ScriptedError => {
    const refusal = { provider, rule: name, source, message: error.message, request };
    refusals.push(Object.defineProperty(refusal, "request", { enumerable: false }));
    Object.assign(request, { reply: error, answeredAt: Date.now() });
    return error;
  };
  const { body } = request;
  const model = catalogue.find(request.model);
  if (!model)
    return refuse({ name: "known model", source: "the catalogue", error: server.unknownModel(request.model) });
  const call = { incoming, body, request, model, inputTokens: Math.ceil(tokensIn(body, incoming.raw)) };
  const broken = firstBroken(route.rules, call);
  if (broken) return refuse(broken);

  const left = new AbortController();
  response.once("close", () => left.abort(null));
  const reply = await script(request);
  if (reply.delayMs) await delay(reply.delayMs, undefined, { signal: left.signal });
  if (response.destroyed) return;
  Object.assign(request, { reply, answeredAt: Date.now() });
  if ("status" in reply) return reply;
  const isStream = Boolean(incoming.params.stream ?? body.stream);
  if (reply.failure && !isStream) return reply.failure;

  const served = serveAnswer(reply, route, call);
  const { opening, closing } = isStream
    ? route.protocol.stream(served, body)
    : { opening: [], closing: [JSON.stringify(route.protocol.whole(served))] };
  const streamType = route.protocol.streamType ?? "text/event-stream";
  response.writeHead(200, { "content-type": isStream ? streamType : "application/json" });
  if (reply.cut) {
    response.write(join(opening), () => (reply.cut === true ? response.destroy() : response.end()));
    return;
  }
  if (reply.stall) {
    response.write(join(opening.splice(0)));
    await reply.stall;
  }
  if (!reply.failure) {
    request.usage = served.usage;
    for (const key of Object.keys(served.usage) as Exclude<keyof TokenUsage, "estimated">[])
      usage[key] = (usage[key] ?? 0) + (served.usage[key] ?? 0);
  }
  response.end(join([...opening, ...closing]));
}
