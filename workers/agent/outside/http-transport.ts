import type { IncomingMessage } from "node:http";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { FetchLike } from "@modelcontextprotocol/sdk/shared/transport.js";
import { messageOf } from "@/server/core/errors";
import { sendRequest } from "@/workers/sandbox/gateway/read-url";
import type { Upstream } from "@/workers/sandbox/gateway/upstream";

export const MAX_ANSWER_BYTES = 20_000_000;
export const TOO_LARGE = "Its answer was over the limit of 20 MB. Ask for less.";
const NO_BODY = [204, 205, 304];

interface HttpServer {
  url: string;
  header?: string;
  credential?: string;
  upstream: Upstream;
}

/** The SDK would wait out its time limit for an answer whose stream has broken, so `fail` is told at once. */
function limitedBody(answer: IncomingMessage, fail: (reason: string) => void): ReadableStream<Uint8Array> {
  const chunks = answer[Symbol.asyncIterator]();
  let bytes = 0;
  let isCancelled = false;
  return new ReadableStream({
    async pull(stream) {
      try {
        const { done, value } = await chunks.next();
        if (done) return stream.close();
        bytes += value.length;
        if (bytes > MAX_ANSWER_BYTES) return fail(TOO_LARGE);
        stream.enqueue(value);
      } catch (error) {
        if (!isCancelled) fail(`Its answer broke off: ${messageOf(error)}.`);
        throw error;
      }
    },
    cancel() {
      isCancelled = true;
      answer.destroy();
    },
  });
}

/** MCP over HTTP from the worker, by the gateway's way out. Nothing is sent to any origin but the server's own. */
export function httpTransport(
  { url, header, credential, upstream }: HttpServer,
  fail: (reason: string) => void,
): StreamableHTTPClientTransport {
  const home = new URL(url);
  const proof =
    credential && (header ? { [header.toLowerCase()]: credential } : { authorization: `Bearer ${credential}` });

  const fetch: FetchLike = async (address, { method = "GET", body, signal, ...init } = {}) => {
    const target = new URL(address);
    if (target.origin !== home.origin) throw new Error(`It redirects to ${target.origin}, which is another address.`);
    const headers = { ...Object.fromEntries(new Headers(init.headers)), "user-agent": "Millwright", ...proof };
    // The stream of a server's own news would hold a connection for each agent, and nothing here reads it.
    if (method === "GET" && !("last-event-id" in headers)) return new Response(null, { status: 405 });
    const answer = await sendRequest(upstream, target, {
      method,
      headers,
      body: body?.toString(),
      signal: signal ?? undefined,
    });
    const { statusCode: status = 502 } = answer;
    const given = Object.entries(answer.headers).map(([name, value]): [string, string] => [name, String(value)]);
    if (NO_BODY.includes(status)) answer.resume();
    return new Response(NO_BODY.includes(status) ? null : limitedBody(answer, fail), { status, headers: given });
  };
  return new StreamableHTTPClientTransport(home, { fetch });
}
