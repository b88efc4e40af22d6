import { lookup } from "node:dns/promises";
import { once } from "node:events";
import http, { type IncomingHttpHeaders, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import https from "node:https";
import type { LookupFunction, Socket } from "node:net";
import type { Duplex } from "node:stream";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { TLSSocket } from "node:tls";
import { HttpsProxyAgent } from "https-proxy-agent";
import { LRUCache } from "lru-cache";
import { getProxyForUrl } from "proxy-from-env";
import { ECOSYSTEMS } from "@/server/core/ecosystems";
import type { PageReader } from "@/server/core/ecosystems/ecosystem";
import { messageOf } from "@/server/core/errors";
import type { Registry } from "@/workers/sandbox/workspace/workspace";
import { createAuthority, hostTrust } from "./certificates";
import { credentialFor, isRead, mayReach, permissionFor, type RequestHead } from "./rules";

const TLS_HANDSHAKE = 0x16;
const IDLE_MS = 300_000;
const HOP_HEADERS = /^(connection|keep-alive|proxy-.*|upgrade|te|trailer|expect)$/;

interface GatewayOptions {
  hosts: string[];
  registries: Registry[];
  onRefusedHost(host: string): void;
}

interface PackageGateway {
  /** An HTTP proxy that listens nowhere: it is handed its connections. */
  server: Server;
  certificate: string;
  close(): void;
}

/**
 * A sandbox's only way out. It ends TLS itself, since in a blind tunnel it could neither refuse a write, such as
 * publishing a package, nor add a private registry's credential.
 */
export async function createGateway({ hosts, registries, onRefusedHost }: GatewayOptions): Promise<PackageGateway> {
  const authority = await createAuthority();
  const allowed = [...hosts, ...registries.map(({ url }) => url)];
  const tunnels = new WeakMap<object, string>();
  const agents = { "http:": new http.Agent({ keepAlive: true }), "https:": new https.Agent({ keepAlive: true }) };
  let trust: ReturnType<typeof hostTrust> | undefined;

  /** The addresses that were checked are the ones connected to, so a name cannot change its answer in between. */
  async function route(target: URL): Promise<http.RequestOptions | false> {
    const permission = permissionFor(target, allowed);
    if (permission === "refused") return false;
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
  const routes = new LRUCache<string, http.RequestOptions | false>({
    max: 1000,
    ttl: 60_000,
    fetchMethod: (origin) => route(new URL(origin)),
  });

  async function wayTo(target: URL): Promise<http.RequestOptions | false> {
    return target.protocol in agents && routes.forceFetch(target.origin);
  }

  function open(target: URL, way: http.RequestOptions, sent: RequestHead): http.ClientRequest {
    const headers = { ...endToEnd(sent.headers), host: target.host, ...credentialFor(sent, target, registries) };
    const options = { ...way, method: sent.method, headers, timeout: IDLE_MS };
    if (target.protocol === "https:") trust ??= hostTrust();
    const upstream =
      target.protocol === "https:"
        ? https.request(target, { ...options, secureContext: trust } as https.RequestOptions)
        : http.request(target, options);
    return upstream.on("timeout", () => upstream.destroy(new Error("timed out"))).on("error", () => {});
  }

  async function readPage(url: URL): ReturnType<PageReader> {
    const way = await wayTo(url);
    if (!way) throw new Error(`${url.host} is not allowed`);
    const upstream = open(url, way, { method: "GET", headers: { accept: "text/html" } });
    const [answer] = (await once(upstream.end(), "response")) as [IncomingMessage];
    return { status: answer.statusCode ?? 502, text: await text(answer) };
  }

  async function forward(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const target = new URL((tunnels.get(request.socket) ?? "") + request.url);
    const refuse = (reason: string, status = 403): void => void response.writeHead(status, reason).end(`${reason}\n`);
    const way = await wayTo(target);
    if (!way) {
      onRefusedHost(target.host);
      return refuse(`Millwright's gateway does not allow ${target.host}`);
    }
    if (!isRead(request, target)) return refuse("Millwright's gateway only allows reading");
    for (const ecosystem of ECOSYSTEMS) {
      const withheld = await ecosystem.registries.whyWithhold?.(target, registries, readPage);
      if (withheld) return refuse(withheld.reason, withheld.status);
    }

    const upstream = open(target, way, request);
    response.once("close", () => upstream.destroy());
    const [answer] = (await once(request.pipe(upstream), "response")) as [IncomingMessage];
    await pipeline(answer, response.writeHead(answer.statusCode ?? 502, endToEnd(answer.headers)));
  }

  async function tunnel(request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
    const target = new URL(`https://${request.url}`);
    if (permissionFor(target, allowed) === "refused") {
      onRefusedHost(target.host);
      socket.end(`HTTP/1.1 403 Millwright's gateway does not allow ${target.host}\r\n\r\n`);
      return;
    }
    const secureContext = await authority.contextFor(bare(target));
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    if (head.length === 0) await once(socket, "readable");
    const first: Buffer = head.length ? head : socket.read();
    socket.unshift(first);
    const secure = first[0] === TLS_HANDSHAKE;
    const inner = secure ? new TLSSocket(socket as Socket, { isServer: true, secureContext }) : socket;
    tunnels.set(inner, secure ? target.origin : new URL(`http://${request.url}`).origin);
    server.emit("connection", inner);
  }

  const server = http.createServer({ keepAliveTimeout: 0 }, (request, response) => {
    forward(request, response).catch((error) => {
      if (response.headersSent) response.destroy();
      else response.writeHead(502).end(`Millwright's gateway could not reach the host: ${messageOf(error)}\n`);
    });
  });
  server.on("connect", (request, socket, head) => tunnel(request, socket, head).catch(() => socket.destroy()));
  return {
    server,
    certificate: authority.certificate,
    close() {
      for (const agent of Object.values(agents)) agent.destroy();
    },
  };
}

/** Without the brackets of an IPv6 address. */
function bare(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, "");
}

function endToEnd(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !HOP_HEADERS.test(name)));
}
