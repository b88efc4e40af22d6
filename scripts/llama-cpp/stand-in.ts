import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import type { ScriptedAnswer } from "@/demo/scripted-model/script";

const SUMMARY = { text: "The agent read some files." };

/** A request that the server accepted has the prompt that its template made. */
export type Verdict = { prompt: string } | { refusal: string };

export interface StandIn {
  url: string;
  /** What the model is yet to answer to requests with tools, in order. */
  replies: ScriptedAnswer[];
  verdicts: Verdict[];
  close(): void;
}

function post(url: string, body: object): Promise<Response> {
  return fetch(url, { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) });
}

function streamOf({ text: content, reasoning, calls = [], usage }: ScriptedAnswer): string {
  const toolCalls = calls.map(({ tool, input }, index) => ({
    index,
    // llama.cpp's own ids are 32 letters and digits.
    id: randomBytes(16).toString("hex"),
    type: "function",
    function: { name: tool, arguments: JSON.stringify(input) },
  }));
  const delta = { role: "assistant", content, reasoning_content: reasoning, tool_calls: toolCalls };
  const chunk = {
    choices: [{ index: 0, delta, finish_reason: calls.length > 0 ? "tool_calls" : "stop" }],
    usage: { prompt_tokens: usage?.inputTokens ?? 1_000, completion_tokens: 10 },
  };
  return `data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`;
}

/**
 * Stands in for the model, but not for its server. The real server judges each request, and its refusal is passed on.
 * Once it starts on the prompt, the template and the tools' grammar have been accepted, and a scripted reply is sent.
 */
export async function startStandIn(serverUrl: string): Promise<StandIn> {
  const replies: ScriptedAnswer[] = [];
  const verdicts: Verdict[] = [];

  async function answer(path: string, json: string): Promise<Response> {
    if (!json) return fetch(serverUrl + path);
    const body = JSON.parse(json);
    const real = await post(serverUrl + path, { ...body, return_progress: true });
    if (!real.ok) {
      verdicts.push({ refusal: `${real.status} ${await real.clone().text()}` });
      return real;
    }
    await real.body?.cancel();
    verdicts.push(await (await post(`${serverUrl}/apply-template`, body)).json());
    const reply = body.tools ? replies.shift() : SUMMARY;
    if (!reply) throw new Error("The loop asked for more replies than the conversation has.");
    return new Response(streamOf(reply), { headers: { "content-type": "text/event-stream" } });
  }

  const server = createServer(async (request, response) => {
    const given = await answer(request.url ?? "", await text(request)).catch((error) =>
      Response.json({ error: { message: String(error) } }, { status: 400 }),
    );
    response.writeHead(given.status, { "content-type": given.headers.get("content-type") ?? "" });
    response.end(await given.text());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, replies, verdicts, close: () => server.close().closeAllConnections() };
}
