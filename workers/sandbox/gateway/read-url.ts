import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { pipeline, type Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { MillwrightError } from "@/server/core/errors";
import { STORAGE_HOSTS } from "./public-hosts";
import type { RequestHead } from "./rules";
import { type Allowance, createUpstream, type Upstream } from "./upstream";

const MAX_REDIRECTS = 10;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);

export interface UrlContent {
  /** Where the redirects ended. */
  url: URL;
  status: number;
  contentType: string;
  body: Buffer;
}

/** One request, whose redirect is not followed. Throws `forbidden` where the gateway's rules refuse the host. */
export async function sendRequest(
  upstream: Upstream,
  url: URL,
  { body, signal, ...head }: RequestHead & { body?: string; signal?: AbortSignal },
): Promise<IncomingMessage> {
  const way = await upstream.wayTo(url);
  if (!way) throw new MillwrightError("forbidden", `Millwright's gateway does not allow ${url.host || url.protocol}`);
  const [answer] = await once(upstream.open(url, { ...way, signal }, head).end(body), "response", { signal });
  return answer;
}

/** The limit counts unpacked bytes, so a small archive cannot fill the worker's memory. */
async function readBody(answer: IncomingMessage, maxBytes: number): Promise<Buffer> {
  const isPacked = answer.headers["content-encoding"] === "gzip";
  const body: Readable = isPacked ? pipeline(answer, createGunzip(), () => {}) : answer;
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of body) {
    bytes += chunk.length;
    if (bytes > maxBytes) throw new MillwrightError("invalid", `The answer is over the limit of ${maxBytes / 1e6} MB`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** A GET by the worker under the gateway's rules, which every redirect must pass too. The signal is its time limit. */
export async function readUrl(
  options: Allowance & { url: URL; accept: string; maxBytes: number; signal: AbortSignal },
): Promise<UrlContent> {
  const { accept, maxBytes, signal } = options;
  const headers = { accept, "accept-encoding": "gzip", "user-agent": "Millwright" };
  const upstream = createUpstream({ redirectHosts: STORAGE_HOSTS, ...options });
  try {
    for (let { url } = options, redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const answer = await sendRequest(upstream, url, { method: "GET", headers, signal });
      const {
        statusCode: status = 502,
        headers: { location, "content-type": contentType = "" },
      } = answer;
      if (!location || !REDIRECTS.has(status))
        return { url, status, contentType, body: await readBody(answer, maxBytes) };
      answer.destroy();
      url = new URL(location, url);
    }
    throw new MillwrightError("invalid", `It redirects more than ${MAX_REDIRECTS} times`);
  } finally {
    upstream.close();
  }
}
