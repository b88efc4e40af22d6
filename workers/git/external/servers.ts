import type { IncomingHttpHeaders, IncomingMessage, RequestOptions } from "node:http";
import { MillwrightError, messageOf } from "@/server/core/errors";
import { sendRequest } from "@/workers/sandbox/gateway/read-url";
import { permissionFor } from "@/workers/sandbox/gateway/rules";
import { createUpstream } from "@/workers/sandbox/gateway/upstream";
import type { Credentials } from "../repository";
import { type Address, webAddress } from "./address";

const MAX_REDIRECTS = 5;

interface WebRequest {
  headers?: IncomingHttpHeaders;
  /** With one, the request is a POST. */
  body?: string;
  timeoutMs: number;
}

/** The servers that a repository's text may name: the origin's own, those that an admin allowed, and public ones. */
export interface Servers {
  origin: Address | null;
  credentials: Credentials | undefined;
  /** How to connect to the addresses that were checked. Throws `forbidden` for a server that is none of those. */
  wayTo(url: URL): Promise<RequestOptions>;
  /** Follows redirects, each of which must pass the rules too. The headers go to the first server alone. */
  send(url: URL, request: WebRequest): Promise<{ url: URL; answer: IncomingMessage }>;
  close(): void;
}

export function openServers(options: Pick<Servers, "origin" | "credentials"> & { allowedHosts: string[] }): Servers {
  const { origin, credentials, allowedHosts } = options;
  const hosts = [...allowedHosts, ...(origin ? [webAddress(origin).base] : [])];
  const upstream = createUpstream({ hosts, anyPublicHost: true });

  async function wayTo(url: URL): Promise<RequestOptions> {
    const isEncrypted = url.protocol === "https:" || permissionFor(url, hosts) === "named";
    const way = isEncrypted && (await upstream.wayTo(url).catch((error) => unreachable(url, error)));
    if (way) return way;
    const cause = isEncrypted ? "has a private address" : "is not asked over https";
    const fix = `An admin can allow it in the project's settings, or with: millwright environment host ${url.host}`;
    throw new MillwrightError("forbidden", `${url.host || url.protocol} ${cause}. ${fix}`);
  }

  async function send(first: URL, { headers = {}, body, timeoutMs }: WebRequest): ReturnType<Servers["send"]> {
    const signal = AbortSignal.timeout(timeoutMs);
    const { accept, "content-type": type } = headers;
    const harmless = {
      "user-agent": "git/2 (Millwright)",
      ...(accept && { accept }),
      ...(type && { "content-type": type }),
    };
    for (let url = first, redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      await wayTo(url);
      const sent = { ...harmless, ...(url.origin === first.origin && headers) };
      const answer = await sendRequest(upstream, url, {
        method: body ? "POST" : "GET",
        headers: sent,
        body,
        signal,
      }).catch((error) => unreachable(url, error));
      const {
        statusCode = 0,
        headers: { location },
      } = answer;
      if (!location || Math.trunc(statusCode / 100) !== 3) return { url, answer };
      answer.destroy();
      url = new URL(location, url);
    }
    throw new MillwrightError(
      "unavailable",
      `${first.host} redirects more than ${MAX_REDIRECTS} times. Check the address.`,
    );
  }

  return { origin, credentials, wayTo, send, close: upstream.close };
}

function unreachable({ host }: URL, error: unknown): never {
  const reason = messageOf(error).replace(/\.$/, "");
  throw new MillwrightError("unavailable", `Could not reach ${host}: ${reason}. Check the address and the network.`);
}
