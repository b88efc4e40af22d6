import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

export interface Call {
  method: string;
  /** With the query. */
  path: string;
  headers: Record<string, string>;
  body: string;
  status?: number;
}

export type Handler = (call: Call) => Promise<Response>;

export interface Proxy {
  url: string;
  calls: Call[];
  /** Answers in the forge's place. Throwing drops the connection. */
  intercept?: (call: Call, forward: Handler) => Promise<Response>;
  stop(): void;
}

export function forwardTo(url: string): Handler {
  return ({ method, path, headers: { authorization = "" }, body }) =>
    fetch(url + path, {
      method,
      headers: { authorization, "content-type": "application/json" },
      body: body || undefined,
      redirect: "manual",
    });
}

/** Stands between an adapter and a forge, to record its calls and to make them fail. */
export async function startProxy(forward: Handler): Promise<Proxy> {
  const server = createServer(async (request, response) => {
    const { method = "", url: path = "", headers } = request;
    const call: Call = { method, path, headers: headers as Call["headers"], body: await text(request) };
    proxy.calls.push(call);
    try {
      const reply = await (proxy.intercept ? proxy.intercept(call, forward) : forward(call));
      call.status = reply.status;
      const kept = [...reply.headers].filter(([name]) => !/^(content-(length|encoding)|transfer-encoding)$/.test(name));
      response.writeHead(reply.status, Object.fromEntries(kept)).end(await reply.text());
    } catch {
      response.destroy();
    }
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const proxy: Proxy = { url, calls: [], stop: () => server.close().closeAllConnections() };
  return proxy;
}
