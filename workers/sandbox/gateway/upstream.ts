import { lookup } from "node:dns/promises";
import http, { type IncomingHttpHeaders } from "node:http";
import https from "node:https";
import type { LookupFunction } from "node:net";
import { HttpsProxyAgent } from "https-proxy-agent";
import { LRUCache } from "lru-cache";
import { getProxyForUrl } from "proxy-from-env";
import type { Registry } from "@/workers/sandbox/workspace/workspace";
import { hostTrust } from "./certificates";
import {
  credentialFor,
  type HostPermission,
  mayReach,
  permissionFor,
  permissionForHost,
  type RequestHead,
  steersRedirect,
} from "./rules";

const IDLE_MS = 300_000;
/** Servers build their redirects from the last two, which only a proxy of their own should send. */
const HOP_HEADERS = /^(connection|keep-alive|proxy-.*|upgrade|te|trailer|expect|forwarded|x-forwarded-.*)$/;

/** Reading the host's authorities takes tens of milliseconds, so it is done once. */
let trust: ReturnType<typeof hostTrust> | undefined;

export interface Allowance {
  hosts: string[];
  /** On these, only the very addresses that an allowed host has redirected to are allowed. */
  redirectHosts?: string[];
  /** Their hosts are allowed too, and reads of them get their credentials. */
  registries?: Registry[];
  /** Any other host is allowed if all its addresses are public. No sandbox's gateway has this. */
  anyPublicHost?: boolean;
}

export interface Upstream {
  /** Whether anything on the host is allowed. */
  mayConnect(target: URL): boolean;
  /** False where the rules refuse the host, or an address that its name has. */
  wayTo(target: URL): Promise<http.RequestOptions | false>;
  open(target: URL, way: http.RequestOptions, sent: RequestHead): http.ClientRequest;
  close(): void;
}

/** The gateway's side that faces the network: its rules on hosts and addresses, the host's proxy and its authorities. */
export function createUpstream({ hosts, redirectHosts = [], registries = [], anyPublicHost }: Allowance): Upstream {
  const allowed = [...hosts, ...registries.map(({ url }) => url)];
  const redirects = new LRUCache<string, URL>({ max: 10_000 });
  const agents = { "http:": new http.Agent({ keepAlive: true }), "https:": new https.Agent({ keepAlive: true }) };

  /** The addresses that were checked are the ones connected to, so a name cannot change its answer in between. */
  async function route(target: URL, permission: HostPermission): Promise<http.RequestOptions | false> {
    const proxy = getProxyForUrl(target.href);
    // Behind a company's proxy, outside names often do not resolve.
    if (proxy && permission === "named") return { agent: new HttpsProxyAgent(proxy) };
    const hostname = bare(target);
    const addresses = await lookup(hostname, { all: true });
    const [first] = addresses;
    if (!first || !addresses.every(({ address }) => mayReach({ hostname, address, permission }))) return false;
    if (proxy) return { agent: new HttpsProxyAgent(proxy) };
    const pinned: LookupFunction = (_, { all }, done) =>
      all ? done(null, addresses) : done(null, first.address, first.family);
    return { agent: agents[target.protocol as keyof typeof agents], lookup: pinned };
  }

  // An install makes thousands of requests, and a resolver that is asked so often drops questions, which costs 5 s each.
  const routes = new LRUCache<string, http.RequestOptions | false, [URL, HostPermission]>({
    max: 1000,
    ttl: 60_000,
    fetchMethod: (_key, _stale, { context }) => route(...context),
  });

  async function wayTo(target: URL): Promise<http.RequestOptions | false> {
    const listed = permissionFor(target, redirects.has(target.href) ? [...allowed, ...redirectHosts] : allowed);
    const permission = listed === "refused" && anyPublicHost ? "matched" : listed;
    if (permission === "refused" || !(target.protocol in agents)) return false;
    return routes.forceFetch(`${permission} ${target.origin}`, { context: [target, permission] });
  }

  function mayConnect(target: URL): boolean {
    const isRedirected = (): boolean => redirects.find(({ origin }) => origin === target.origin) !== undefined;
    return permissionForHost(target, allowed) !== "refused" || isRedirected();
  }

  function noteRedirect(from: URL, { statusCode = 0, headers: { location } }: http.IncomingMessage): void {
    const to = location && statusCode >= 300 && statusCode < 400 && URL.parse(location, from.href);
    if (to && permissionFor(to, redirectHosts) !== "refused" && !steersRedirect(from, to)) redirects.set(to.href, to);
  }

  function open(target: URL, way: http.RequestOptions, sent: RequestHead): http.ClientRequest {
    const headers = { ...endToEnd(sent.headers), host: target.host, ...credentialFor(sent, target, registries) };
    const options = { ...way, method: sent.method, headers, timeout: IDLE_MS };
    if (target.protocol === "https:") trust ??= hostTrust();
    const upstream =
      target.protocol === "https:"
        ? https.request(target, { ...options, secureContext: trust } as https.RequestOptions)
        : http.request(target, options);
    upstream.once("response", (answer) => noteRedirect(target, answer));
    return upstream.on("timeout", () => upstream.destroy(new Error("timed out"))).on("error", () => {});
  }

  function close(): void {
    for (const agent of Object.values(agents)) agent.destroy();
  }

  return { mayConnect, wayTo, open, close };
}

/** Without the brackets of an IPv6 address. */
export function bare(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, "");
}

export function endToEnd(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !HOP_HEADERS.test(name)));
}
