import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

export async function serveOnLoopback(listener: RequestListener) {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => void server.close().closeAllConnections(),
  };
}

/** Keeps what is sent to it, and answers with `answer.status`. */
export async function startReceiver() {
  const requests: { headers: IncomingHttpHeaders; body: string }[] = [];
  const answer = { status: 200 };
  const server = await serveOnLoopback(async (request, response) => {
    requests.push({ headers: request.headers, body: await text(request) });
    response.writeHead(answer.status, { location: "/moved" }).end();
  });
  return { ...server, requests, answer };
}
