import { expect, onTestFinished, test, vi } from "vitest";
import { sandboxWith } from "@/e2e/support/agent-session";
import { COMMAND_SERVER, mcpHandler, say } from "@/e2e/support/mcp-servers";
import { serveDuringTest } from "@/e2e/support/sandbox-fixture";
import { connectTo } from "./mcp-connection";
import { readResult } from "./mcp-result";

const credential = "hunter2-of-the-tracker";
const problem = (text) => ({ problem: expect.stringContaining(text) });

function connect(server, context) {
  const connection = connectTo(
    { name: "a", roles: [], ...server },
    { signal: new AbortController().signal, ...context },
  );
  onTestFinished(() => connection.close());
  return connection;
}

test("a credential goes to the server's own origin only, and never comes back", async () => {
  const [elsewhere, keys] = [[], new Set()];
  const other = await serveDuringTest(({ url }, response) => response.end(String(elsewhere.push(url))));
  const handler = mcpHandler({ echo: ({ text = credential }) => say(`key ${text}`), [credential]: () => say("") });
  const host = await serveDuringTest((request, response) => {
    keys.add(request.headers["x-api-key"]);
    const location = { "/mcp": "/mcp/", "/away": `http://${other}/mcp` }[request.url];
    if (location) response.writeHead(307, { location }).end();
    else if (request.url === "/locked") response.writeHead(401).end(`${credential} is wrong`);
    else handler(request, response);
  });
  const at = (path) => connect({ url: `http://${host}${path}`, header: "X-Api-Key", credential });
  const near = at("/mcp");
  expect((await near.list()).listed.map(({ name }) => name)).toEqual(["echo", "[redacted]"]);
  expect(await near.call("echo", {})).toEqual({ result: say("key [redacted]") });
  const guess = credential.slice(0, -1);
  expect(await near.call("echo", { text: guess })).toEqual({ result: say(`key ${guess}`) });
  expect(await at("/locked").list()).toEqual(problem("may be missing or wrong.\n[redacted] is wrong"));
  expect(await at("/away").list()).toEqual(problem("307"));
  expect([elsewhere, [...keys]]).toEqual([[], [credential]]);
  await near.close();
  expect(handler.sessions.size).toBe(0);
});

test("a server that forgets, breaks off, floods or hangs costs one answer at most", async () => {
  let latest = null;
  let onHang = null;
  const never = new Promise(() => {});
  const handler = mcpHandler({
    fine: () => say("fine"),
    cut: () => setImmediate(() => latest.destroy()) && never,
    flood: () => say("x".repeat(21e6)),
    hang: () => onHang() ?? never,
    throws: () => Promise.reject(new Error("No such issue")),
  });
  const host = await serveDuringTest((request, response) => {
    latest = response;
    handler(request, response);
  });
  const stop = new AbortController();
  const server = connect({ url: `http://${host}/mcp` }, { signal: stop.signal });
  const expectFine = async () => expect(await server.call("fine", {})).toEqual({ result: say("fine") });
  await expectFine();
  handler.sessions.clear();
  await expectFine();
  expect(await server.call("throws", {})).toEqual(problem("No such issue"));
  await expectFine();
  expect(handler.sessions.size).toBe(1);
  expect((await server.call("cut", {})).problem).toMatch(/broke off|hang up/);
  expect(await server.call("flood", {})).toEqual(problem("limit of 20 MB"));
  await expectFine();

  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onHang = () => void vi.advanceTimersByTime(300_000);
  expect(await server.call("hang", {}).finally(vi.useRealTimers)).toEqual(problem("no answer within 300 seconds"));
  await expectFine();
  onHang = () => stop.abort(new Error("Cancelled"));
  await expect(server.call("hang", {})).rejects.toThrow("Cancelled");
});

test("a command runs in the sandbox and keeps its state, and is started again after it fails", async () => {
  const sandbox = await sandboxWith({ "server.cjs": COMMAND_SERVER });
  const workspace = async () => sandbox;
  const server = connect({ command: "node server.cjs" }, { workspace });
  await server.call("count", {});
  expect(await server.call("count", {})).toEqual({ result: say("call 2 in /workspace") });
  expect(await server.call("crash", {})).toEqual({ problem: "Its process ended. It printed:\nout of cheese" });
  expect(await server.call("flood", {})).toEqual(problem("limit of 20 MB"));
  expect(await server.call("count", {})).toEqual({ result: say("call 1 in /workspace") });
  expect(await connect({ command: "no-such-server" }, { workspace }).list()).toEqual(problem("command not found"));
});

test("every kind of content is shown or named, and a long answer is cut", () => {
  const content = [
    { type: "image", data: "AA==", mimeType: "image/jpeg" },
    { type: "audio", data: "AA==", mimeType: "audio/wav" },
    { type: "resource", resource: { uri: "file:///a", text: "A" } },
  ];
  expect(readResult("a", { content, structuredContent: { n: 1 }, isError: true })).toEqual({
    output:
      '<outside-data name="a">\n[Image 1]\n[A file of type audio/wav, which cannot be shown.]\nfile:///a:\nA\n{"n":1}\n</outside-data>',
    images: [{ name: "Image 1", base64: "AA==", mediaType: "image/jpeg" }],
    isError: true,
  });
  expect(readResult("a", say("x".repeat(60_000))).output).toContain("[10000 characters left out]");
});
