import { once } from "node:events";
import http, { type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { Socket } from "node:net";
import type { Duplex } from "node:stream";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { TLSSocket } from "node:tls";
import { ECOSYSTEMS } from "@/server/core/ecosystems";
import type { PageReader } from "@/server/core/ecosystems/ecosystem";
import { messageOf } from "@/server/core/errors";
import type { Registry } from "@/workers/sandbox/workspace/workspace";
import { createAuthority } from "./certificates";
import { isRead } from "./rules";
import { type Allowance, bare, createUpstream, endToEnd } from "./upstream";

const TLS_HANDSHAKE = 0x16;

interface GatewayOptions extends Allowance {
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
export async function createGateway({ onRefusedHost, ...allowance }: GatewayOptions): Promise<PackageGateway> {
  const { registries } = allowance;
  const authority = await createAuthority();
  const { mayConnect, wayTo, open, close } = createUpstream(allowance);
  const tunnels = new WeakMap<object, string>();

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
    if (!mayConnect(target)) {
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
  return { server, certificate: authority.certificate, close };
}
