import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport, StreamableHTTPError } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { type CallToolResult, CallToolResultSchema, McpError } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import { version } from "@/package.json";
import { messageOf } from "@/server/core/errors";
import type { ListedTool } from "@/server/core/outside/offer-tools";
import { findSecrets, replaceSpans } from "@/server/core/secrets/find-secrets";
import { mapText } from "@/server/core/secrets/map-text";
import { REDACTED } from "@/server/core/secrets/marks";
import { shorten } from "@/server/core/text/format";
import { createUpstream } from "@/workers/sandbox/gateway/upstream";
import type { Workspace } from "@/workers/sandbox/workspace/workspace";
import { commandTransport } from "./command-transport";
import { httpTransport } from "./http-transport";
import type { ServerAccess } from "./outside";

const START_LIMIT_S = 30;
const CALL_LIMIT_S = 300;
const GOODBYE_MS = 1_000;
const MAX_LISTED = 2_000;
const MAX_LIST_PAGES = 100;
/** Above every limit here, so that the SDK's own never comes first. */
const SDK_OPTIONS = { timeout: 2 * CALL_LIMIT_S * 1_000 };

/** Looser than the SDK's, so that one odd tool does not cost the others. */
const listSchema = z.object({
  tools: z.array(z.looseObject({ name: z.string() })),
  nextCursor: z.string().nullish(),
});

/** Whatever a server does wrong comes back as a `problem`. Only a fault of the factory, or an abort, rejects. */
export type Answer<Value> = Value | { problem: string };

export interface McpConnection {
  list(): Promise<Answer<{ listed: ListedTool[]; instructions?: string }>>;
  call(name: string, input: Record<string, unknown>): Promise<Answer<{ result: CallToolResult }>>;
  close(): Promise<void>;
}

interface Link {
  client: Client;
  ready: Promise<void>;
  /** Aborted, with a sentence as its reason, when the link is of no more use. */
  broken: AbortController;
}

function explain(error: unknown): string {
  if (error instanceof z.core.$ZodError) return "Its answer does not follow the MCP protocol.";
  if (!(error instanceof StreamableHTTPError) || (error.code ?? 0) < 300) return messageOf(error);
  const hint = [401, 403].includes(error.code ?? 0)
    ? " Its credential may be missing or wrong."
    : [404, 405].includes(error.code ?? 0) &&
      " The address must be that of a Streamable HTTP server, which often ends in /mcp.";
  return `It answered with status ${error.code}.${hint || ""}\n${error.message.replace(/^.*?endpoint: /, "")}`.trim();
}

/** One agent's connection to one server. It opens on first use, and again after it has broken. */
export function connectTo(
  server: ServerAccess,
  { workspace, signal }: { workspace(): Promise<Workspace>; signal: AbortSignal },
): McpConnection {
  const { url, command = "", credential } = server;
  const upstream = createUpstream({ hosts: url ? [url] : [] });
  // With a scheme in front, as in "Basic abc", a server may repeat only what follows it.
  const credentials = credential ? [credential, credential.replace(/^\S+ +(?=.{8})/, "")] : [];
  /**
   * A server can repeat its credential, and an outside harness reads results inside the sandbox. Only the whole is
   * hidden: with a tool that echoes, hiding a piece would tell an agent that its guess at the start was right.
   */
  const hide = <Value>(value: Value): Value =>
    credential
      ? mapText(value, (text) => replaceSpans(text, findSecrets(text, credentials, { pieces: false }), () => REDACTED))
      : value;
  let link: Link | undefined;

  function open(place: Workspace | null): Link {
    const broken = new AbortController();
    const fail = (reason: string): void => broken.abort(reason);
    const transport = place
      ? commandTransport(place.spawn({ command }), fail)
      : httpTransport({ ...server, url: url as string, upstream }, fail);
    const client = new Client({ name: "millwright", version });
    broken.signal.addEventListener("abort", () => void client.close());
    return { client, broken, ready: client.connect(transport, SDK_OPTIONS) };
  }

  async function ask<Value>(limitS: number, request: (client: Client) => Promise<Value>): Promise<Answer<Value>> {
    const place = url ? null : await workspace();
    signal.throwIfAborted();
    if (server.installFailure) return { problem: `It could not be installed. ${server.installFailure}` };
    const isNew = !link || link.broken.signal.aborted;
    if (!link || isNew) link = open(place);
    const { client, ready, broken } = link;
    const stop = (): void => broken.abort(`It gave no answer within ${limitS} seconds.`);
    const timer = setTimeout(stop, limitS * 1_000);
    signal.addEventListener("abort", stop);
    let isReady = false;
    try {
      await ready;
      isReady = true;
      return hide(await request(client));
    } catch (error) {
      signal.throwIfAborted();
      // A link that is closed from here fails its requests with an error that does not say why.
      const problem = error instanceof McpError && broken.signal.aborted ? broken.signal.reason : explain(error);
      // A server that refuses one request in the protocol's own way is still there, and keeps its state.
      if (!isReady || !(error instanceof McpError)) broken.abort(problem);
      // A server that has forgotten the session has not carried the request out, so it is safe to send again.
      if (!isNew && error instanceof StreamableHTTPError && error.code === 404) return await ask(limitS, request);
      return { problem: shorten(hide(problem), 3_000) };
    } finally {
      clearTimeout(timer);
      signal.removeEventListener("abort", stop);
    }
  }

  // Plain requests, since the SDK's own methods would compile the server's output schemas in the worker.
  return {
    list: () =>
      ask(START_LIMIT_S, async (client) => {
        const listed: ListedTool[] = [];
        let cursor: string | undefined;
        for (let page = 1; client.getServerCapabilities()?.tools && (page === 1 || cursor); page++) {
          const { tools, nextCursor } = await client.request(
            { method: "tools/list", params: { cursor } },
            listSchema,
            SDK_OPTIONS,
          );
          if (listed.length + tools.length > MAX_LISTED || page > MAX_LIST_PAGES)
            throw new Error("Its list of tools is over the limit of 2,000 tools or 100 pages.");
          listed.push(...tools);
          cursor = nextCursor ?? undefined;
        }
        return { listed, instructions: client.getInstructions() };
      }),
    call: (name, input) =>
      ask(CALL_LIMIT_S, async (client) => {
        const request = { method: "tools/call", params: { name, arguments: input } } as const;
        return { result: await client.request(request, CallToolResultSchema, SDK_OPTIONS) };
      }),
    async close() {
      const transport = link?.client.transport;
      if (transport instanceof StreamableHTTPClientTransport)
        await Promise.race([transport.terminateSession().catch(() => {}), sleep(GOODBYE_MS, null, { ref: false })]);
      link?.broken.abort("The work has ended.");
      upstream.close();
    },
  };
}
