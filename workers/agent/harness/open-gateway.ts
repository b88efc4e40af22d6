import { randomBytes } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import PQueue from "p-queue";
import { WIRE_PROTOCOLS, type WireProtocol, wireRoute } from "@/server/core/agents/wire-route";
import { messageOf } from "@/server/core/errors";
import { mapText } from "@/server/core/secrets/map-text";
import type { Workspace } from "@/workers/sandbox/workspace/workspace";
import { failure, type ToolResult } from "../tools/tool";
import { followModelCall, followToolCall, type Halt, type HarnessRun } from "./follow-agent";
import { serveTools } from "./serve-tools";
import { parseWireRequest } from "./wire-request";

const MAX_BODY_BYTES = 32 * 1024 * 1024;
const MAX_OPEN_REQUESTS = 32;
const PROTOCOLS = new Map(
  Object.entries(WIRE_PROTOCOLS).map(([protocol, { path }]) => [`/v1${path}`, protocol as WireProtocol]),
);

/** To a file that it reads, opencode adds the workspace's AGENTS.md files above it, and no setting stops that. */
const ATTACHED_RULES = /(?<=\n<\/content>)\n\n<system-reminder>\nInstructions from: .*/s;

interface HarnessGateway<Ending> {
  url: string;
  /** Worth nothing outside this sandbox, or once the gateway is closed. */
  token: string;
  /** Aborted when the agent must stop. */
  signal: AbortSignal;
  /** Waits for the call in flight to be settled. `refusal` is set if the provider refused the last one. */
  close(): Promise<{ halt?: Halt<Ending>; refusal?: string }>;
}

function refuse(response: ServerResponse, status: number, message: string): void {
  if (response.headersSent) return void response.destroy();
  response.writeHead(status, { "content-type": "application/json" });
  response.end(JSON.stringify({ type: "error", error: { type: "invalid_request_error", message } }));
}

async function readBody(request: IncomingMessage): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request) {
    size += chunk.length;
    if (size > MAX_BODY_BYTES) throw new Error("The request is over 32 MB.");
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

/** The outside agent's only way to the model and to Millwright's tools, for one start of its process. */
export async function openGateway<Ending>(
  run: HarnessRun<Ending>,
  workspace: Workspace,
): Promise<HarnessGateway<Ending>> {
  const token = randomBytes(24).toString("hex");
  const stopped = new AbortController();
  // One at a time, so that the journal holds one conversation in order.
  const queue = new PQueue({ concurrency: 1 });
  let halt: Halt<Ending> | undefined;
  let refusal: string | undefined;
  let openRequests = 0;
  const stop = (reason: Halt<Ending>): undefined => {
    halt ??= reason;
    stopped.abort();
  };
  const inTurn = <T>(step: () => Promise<T>): Promise<T | undefined> =>
    queue.add(async () => (stopped.signal.aborted ? undefined : step().catch((error) => stop({ error }))));

  async function handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { headers, method } = request;
    if (headers["x-api-key"] !== token && headers.authorization !== `Bearer ${token}`) {
      return refuse(response, 401, "The gateway's token is missing or wrong.");
    }
    const path = request.url?.split("?")[0] ?? "";
    const speaks = PROTOCOLS.get(path);
    if (!speaks && path !== "/mcp") return refuse(response, 404, "The gateway serves model calls and /mcp only.");
    if (method !== "POST") return refuse(response, 405, "Use POST.");
    if (openRequests > MAX_OPEN_REQUESTS) return refuse(response, 429, "Too many requests at once.");
    const body = await readBody(request);
    if (!speaks) {
      const call = async (name: string, input: unknown): Promise<ToolResult> =>
        (await inTurn(() => followToolCall(run, name, input))) ?? failure("The work has ended.");
      return serveTools(run, { request, response, message: JSON.parse(body) }, call);
    }
    const route = wireRoute(run.model.access, speaks);
    if (!route) {
      const reason = `The agent speaks ${WIRE_PROTOCOLS[speaks].title}, which the provider of ${run.model.access.id} does not serve. Choose another model or harness.`;
      stop({ outcome: { kind: "refused", reason } });
      return refuse(response, 400, reason);
    }
    // A coder may have edited those copies. The prompt has the base's.
    const sent = mapText(parseWireRequest(body), (text) => text.replace(ATTACHED_RULES, ""));
    const call = { route, request: sent, betas: headers["anthropic-beta"]?.toString() };
    const step = await inTurn(async () => {
      const next = await followModelCall(run, call);
      if (!("answer" in next)) return stop(next);
      refusal = next.refusal;
      return next.answer;
    });
    if (!step) return refuse(response, 400, "The work has ended.");
    response.writeHead(step.status, { "content-type": step.contentType }).end(step.body);
  }

  const server = await workspace.serve((request, response) => {
    openRequests++;
    handle(request, response)
      .catch((error) => refuse(response, 400, messageOf(error).slice(0, 1_000)))
      .finally(() => openRequests--);
  });
  return {
    url: server.url,
    token,
    signal: stopped.signal,
    async close() {
      stopped.abort();
      server.close();
      await queue.onIdle();
      return { halt, refusal };
    },
  };
}
