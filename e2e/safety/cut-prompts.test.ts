import { once } from "node:events";
import http from "node:http";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { call } from "@/demo/scripted-model/by-role";
import { coderInput, contract, runCoder, scriptedSession } from "../support/agent-session";

/** A coder whose scripted model answers as Ollama does, loaded with this window. */
async function codeOnOllama(window) {
  const { session, model } = await scriptedSession(() => call("give_up", { reason: "Enough." }), {
    provider: "openai-compatible",
  });
  const { origin } = new URL(session.model.baseUrl);
  const server = http.createServer(async (request, response) => {
    if (request.url === "/api/ps")
      return void response.end(JSON.stringify({ models: [{ name: "scripted:latest", context_length: window }] }));
    const { authorization = "", "content-type": type } = request.headers;
    const headers = { authorization, "content-type": type };
    const answer = await fetch(origin + request.url, { method: "POST", headers, body: await text(request) });
    response.writeHead(answer.status, { "content-type": answer.headers.get("content-type") });
    response.end((await answer.text()).replaceAll("data: {", 'data: {"system_fingerprint":"fp_ollama",'));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  session.model.baseUrl = session.model.baseUrl.replace(origin, `http://127.0.0.1:${server.address().port}`);
  const objective = "Say hello, at length. ".repeat(900);
  return { outcome: await runCoder(session, coderInput({ contract: { ...contract, objective } })), model };
}

test("a reply to a prompt that Ollama cut is not acted on", async () => {
  const { outcome, model } = await codeOnOllama(4_096);
  expect(outcome).toMatchObject({
    kind: "refused",
    reason: expect.stringMatching(/4096 tokens.*OLLAMA_CONTEXT_LENGTH/),
  });
  expect(model.requests).toHaveLength(1);
});

test("with room for the prompt, Ollama's reply counts", async () => {
  expect((await codeOnOllama(32_768)).outcome).toMatchObject({ kind: "ended", ending: { kind: "gave-up" } });
});
