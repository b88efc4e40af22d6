import { once } from "node:events";
import { createServer, type IncomingMessage, request, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readText } from "node:stream/consumers";
import { namedEvent } from "./scripted-model/protocol";

/** Stands in front of a Messages server, and hands on each reply's text word by word, waiting for `pause` before each. */
export async function paceModel({
  url,
  pause,
}: {
  url: string;
  pause: (word: string) => Promise<unknown>;
}): Promise<{ url: string; close: () => void }> {
  async function relay(answer: IncomingMessage, response: ServerResponse): Promise<void> {
    response.writeHead(answer.statusCode ?? 502, { "content-type": answer.headers["content-type"] });
    for (const event of (await readText(answer)).split(/(?<=\n\n)/)) {
      const { type, index, delta } = JSON.parse(/^data: (.*)$/m.exec(event)?.[1] ?? "{}");
      if (delta?.type !== "text_delta") {
        response.write(event);
        continue;
      }
      for (const word of delta.text.split(/(?<=\s)/)) {
        await pause(word);
        response.write(namedEvent(type, { index, delta: { ...delta, text: word } }));
      }
    }
    response.end();
  }

  const server = createServer((incoming, response) => {
    const onward = request(url + incoming.url, { method: incoming.method, headers: incoming.headers });
    incoming.pipe(onward);
    once(onward, "response")
      .then(([answer]) => relay(answer, response))
      .catch(() => response.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
}
