import { setTimeout as delay } from "node:timers/promises";
import type { LanguageModelV3 } from "@ai-sdk/provider";
import type { ReplyTurn } from "@/server/core/agents/turn";
import type { WireRoute } from "@/server/core/agents/wire-route";
import type { Provider } from "@/server/core/models/providers";
import { backOffMs } from "@/server/core/work/retry";
import { TOKENS_PER_IMAGE, tokensIn } from "../context-size";
import { noteUnsent } from "../images/refused-images";
import { MIN_OUTPUT_TOKENS, type ModelCaller, meteredCall, type Stop } from "../metered-call";
import { authorizedFetch } from "../model/authorized-fetch";
import { userMessage } from "../model/build-prompt";
import { openClient } from "../model/open-client";
import { type Model, outputLimit } from "../model/open-model";
import type { Reply } from "../model/read-reply";
import { imageHashes, withholdImages } from "./wire-images";
import { upstreamBody, type WireRequest, type WireTool } from "./wire-request";

/** Pausing ends the agent's process and its conversation, so a short outage is sat out here. */
const MAX_RETRIES = 4;
const MAX_WAIT_MS = 60_000;

const OWN_CHAT_READERS: Provider[] = ["mistral", "deepseek", "openrouter"];

export interface Relay {
  route: WireRoute;
  request: WireRequest;
  tools: WireTool[];
  betas: string | undefined;
  toTurn(reply: Reply): ReplyTurn | null;
}

/** The provider's own answer, to be passed on as it is. */
export interface Answer {
  status: number;
  contentType: string;
  body: Buffer;
}

/** The client that reads this route's replies. Several providers' chat completions count the cache in their own way. */
async function openReader(model: Model, { protocol, url }: WireRoute, send: typeof fetch): Promise<LanguageModelV3> {
  if (protocol !== "chat") return openClient(model, protocol === "messages" ? "anthropic" : "openai", send);
  if (model.provider !== "openai" && model.provider !== "azure") {
    return openClient(model, OWN_CHAT_READERS.includes(model.provider) ? model.provider : "openai-compatible", send);
  }
  const { createOpenAI } = await import("@ai-sdk/openai");
  return createOpenAI({ baseURL: url, apiKey: "replaced", fetch: send }).chat("replaced");
}

/**
 * Sends the agent's request in place of the SDK's own, and lets the SDK read the answer. So an outside agent's calls
 * are metered, recorded and judged by the same code as the built-in loop's.
 */
async function relayOnce(caller: ModelCaller, relay: Relay): Promise<{ stop: Stop | null; answer: Answer }> {
  const { route, tools, betas, toTurn } = relay;
  const { access } = caller.model;
  const seen = withholdImages(relay.request, (hash) => caller.model.refusedImages.has(hash));
  const request = (await access.secrets?.hide(seen)) ?? seen;
  const textTokens = tokensIn(JSON.stringify({ ...withholdImages(request, () => true), tools }));
  // An agent may encode an image anew, so the journal's cannot be found in its request. Its newest stands for them.
  const newest = imageHashes(relay.request).at(-1);
  const unsent = noteUnsent(caller.journal.turns, () => !!newest && !caller.model.refusedImages.has(newest));
  const chunks: Uint8Array[] = [];
  let head = { status: 502, contentType: "application/json" };
  const substitute: typeof fetch = async (_url, init) => {
    const own = JSON.parse(String(init?.body));
    const maxOutputTokens = own.max_tokens ?? own.max_output_tokens ?? own.max_completion_tokens;
    const body = JSON.stringify(upstreamBody({ request, tools, route }, caller.model, maxOutputTokens));
    const headers = new Headers(init?.headers);
    if (betas) headers.set("anthropic-beta", betas);
    const response = await authorizedFetch(access, route.keyHeader)(route.url, { ...init, headers, body });
    chunks.length = 0;
    head = { status: response.status, contentType: response.headers.get("content-type") ?? head.contentType };
    const keep = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, controller) {
        chunks.push(chunk);
        controller.enqueue(chunk);
      },
    });
    return new Response(response.body?.pipeThrough(keep), { status: response.status, headers: [...response.headers] });
  };
  const client = await openReader(caller.model, route, substitute);
  const asked = request.max_tokens ?? request.max_output_tokens ?? request.max_completion_tokens ?? Infinity;
  // The agent asks for its own thinking. With no effort here, the SDK's limit is the reservation, with no budget added.
  const relayed = { ...caller, model: { ...caller.model, client, access: { ...access, effort: undefined } } };
  const stop = await meteredCall(relayed, {
    prompt: [userMessage("replaced")],
    tools: [],
    inputTokens: textTokens + imageHashes(request).length * TOKENS_PER_IMAGE,
    maxOutputTokens: Math.min(Math.max(asked, MIN_OUTPUT_TOKENS), outputLimit(caller.model)),
    whole: !request.stream,
    onText: (delta) => tools.length > 0 && caller.session.host.onText(delta),
    toTurn(reply) {
      const turn = toTurn(reply);
      return turn && { ...turn, ...unsent };
    },
  });
  return { stop, answer: { ...head, body: Buffer.concat(chunks) } };
}

export async function relayCall(caller: ModelCaller, relay: Relay): Promise<{ stop: Stop | null; answer: Answer }> {
  const { refusedImages } = caller.model;
  for (let retries = 0; ; retries++) {
    let result = await relayOnce(caller, relay);
    const images = result.stop?.mayBeOverImages ? imageHashes(relay.request) : [];
    const fresh = images.filter((hash) => !refusedImages.has(hash));
    if (fresh.length > 0) {
      for (const hash of fresh) refusedImages.add(hash);
      result = await relayOnce(caller, relay);
      // The images were not the cause, and the agent may yet mend the request.
      if (result.stop) for (const hash of fresh) refusedImages.delete(hash);
    }
    const waitMs =
      result.stop?.kind === "unavailable" ? backOffMs(retries, { ...result.stop, now: Date.now() }) : Infinity;
    if (retries === MAX_RETRIES || waitMs > MAX_WAIT_MS) return result;
    await delay(waitMs, undefined, { signal: caller.session.signal });
  }
}
