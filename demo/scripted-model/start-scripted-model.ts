import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readText } from "node:stream/consumers";
import { messageOf } from "@/server/core/errors";
import { type ModelEndpoint, variablesOf } from "@/server/core/models/endpoint";
import { PROVIDER_TABLE, PROVIDERS, type Provider } from "@/server/core/models/providers";
import { NO_USAGE } from "@/server/core/models/usage";
import { answerCall, type OpenProvider, type Records } from "./answer-call";
import { type CatalogueOption, openCatalogue } from "./catalogue";
import type { AccessChoice, Incoming, Page } from "./provider-server";
import { IMITATED } from "./providers/imitated";
import type { Script } from "./script";

export type { KeptRequest } from "./answer-call";

export interface ScriptedModel extends Records {
  url: string;
  apiKey: string;
  env(provider?: Provider, choice?: AccessChoice): Record<string, string>;
  access(provider?: Provider, choice?: AccessChoice): ModelEndpoint & { baseUrl: string };
  /** Moves the clock by which caches and tokens expire. */
  advanceClock(ms: number): void;
  close(): Promise<void>;
}

export interface ScriptedModelOptions {
  host?: string;
  /** With a catalogue of the test's own, other names are refused. */
  catalogue?: CatalogueOption;
}

/** A path with no provider's prefix goes to the provider whose protocol it is. */
function locate({ url = "", headers }: IncomingMessage): { provider: Provider; path: string } {
  const [path = ""] = url.split("?");
  const named = PROVIDERS.find((provider) => path.startsWith(`/${provider}/`));
  if (named) return { provider: named, path: path.slice(named.length + 1) };
  if (path.startsWith("/v1/messages") || headers["anthropic-version"]) return { provider: "anthropic", path };
  return { provider: path === "/v1/responses" ? "openai" : "openai-compatible", path };
}

function paramsOf(pattern: RegExp, path: string): Incoming["params"] {
  const groups = Object.entries(pattern.exec(path)?.groups ?? {});
  return Object.fromEntries(groups.map(([name, value]) => [name, value && decodeURIComponent(value)]));
}

/** A loopback server that imitates every provider, each under its own path, and answers from a script. */
export async function startScriptedModel(script: Script, options: ScriptedModelOptions = {}): Promise<ScriptedModel> {
  const { host = "127.0.0.1", catalogue: given } = options;
  const apiKey = `scripted-${randomBytes(16).toString("hex")}`;
  const records: Records = { requests: [], refusals: [], usage: { ...NO_USAGE } };
  const opened: Partial<Record<Provider, OpenProvider>> = {};
  let skippedMs = 0;

  function open(provider: Provider): OpenProvider {
    if (opened[provider]) return opened[provider];
    const catalogue = openCatalogue(IMITATED[provider], Array.isArray(given) ? given : given?.[provider]);
    const site = { url: `${url}/${provider}`, apiKey, catalogue, now: () => Date.now() + skippedMs };
    opened[provider] = { provider, catalogue, server: IMITATED[provider].open(site) };
    return opened[provider];
  }

  async function answer(message: IncomingMessage, response: ServerResponse): Promise<void> {
    const receivedAt = Date.now();
    const { method = "", url: target = "", headers } = message;
    const { provider, path } = locate(message);
    const { server } = open(provider);
    const page = server.pages.find((known) => known.method === method && known.path.test(path));
    const route = server.calls.find((known) => method === "POST" && known.path.test(path));

    async function outcome(): Promise<Page | undefined> {
      const raw = await readText(message);
      const found = page ?? route;
      if (!found) return { status: 404, message: `No route ${target}` };
      const query = new URL(target, url).searchParams;
      const incoming = { method, target, path, params: paramsOf(found.path, path), query, headers, raw };
      const refused = page?.isOpen ? null : await server.refuseCredential(incoming);
      if (refused) return refused;
      if ("answer" in found) return found.answer(incoming);
      return answerCall(open(provider), { route: found, incoming, response, receivedAt }, script, records);
    }

    // Not a 5xx: a client would take that for an outage, and wait for ever on a broken script.
    const sent = await outcome().catch((error): Page => ({ status: 400, message: `Script: ${messageOf(error)}` }));
    if (!sent || response.destroyed) return;
    response.setHeader("content-type", "application/json");
    if ("json" in sent) response.writeHead(sent.status ?? 200).end(JSON.stringify(sent.json));
    else {
      response.writeHead(sent.status, { ...server.errorHeaders?.(sent), ...sent.headers });
      response.end(JSON.stringify((route?.error ?? server.error)(sent)));
    }
  }

  const listener = createServer({ keepAliveTimeout: 60_000 }, (message, response) => {
    answer(message, response).catch(() => response.destroy());
  });
  await once(listener.listen(0, host), "listening");
  const url = `http://${host}:${(listener.address() as AddressInfo).port}`;

  const access: ScriptedModel["access"] = (provider = "anthropic", choice = {}) => {
    const { name = "scripted", ...endpoint } = open(provider).server.access(choice);
    return { id: `${provider}:${choice.name ?? name}`, ...endpoint };
  };
  return {
    ...records,
    url,
    apiKey,
    access,
    env(provider = "anthropic", choice = {}) {
      const { id, apiKey: key, baseUrl, cloud } = access(provider, choice);
      const names = variablesOf(id);
      const fields = (PROVIDER_TABLE[provider].cloudFields ?? []).map(({ name, variables }) => [
        variables[0],
        cloud?.[name],
      ]);
      const all = [["MILLWRIGHT_MODEL", id], [names.key, key], [names.baseUrl, baseUrl], ...fields];
      return Object.fromEntries(all.filter(([, value]) => value));
    },
    advanceClock(ms) {
      skippedMs += ms;
    },
    async close() {
      const closed = new Promise((resolve) => listener.close(resolve));
      listener.closeAllConnections();
      await closed;
    },
  };
}
