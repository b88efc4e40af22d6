import { expect, test } from "vitest";
import { call } from "@/demo/scripted-model/by-role";
import { sandboxWith, scriptedSession } from "@/e2e/support/agent-session";
import { Journal } from "../journal";
import { openModel } from "../model/open-model";
import { submitReview } from "../roles/reviewer";
import { openToolbox } from "../toolbox";
import { openGateway } from "./open-gateway";

const POST = `const { ADDRESS, TOKEN, BODY } = process.env;
const headers = { authorization: "Bearer " + TOKEN, "content-type": "application/json", accept: "application/json, text/event-stream" };
fetch(ADDRESS, { method: "POST", headers, body: BODY }).then(async (r) => console.log(r.status, await r.text()));`;

/** A gateway, and a way to call it from inside its sandbox. */
async function start(provider = "anthropic") {
  const made = await scriptedSession(() => call("submit_review", { findings: [] }), { provider });
  const { session } = made;
  const task = { role: "reviewer", material: [], request: "Review.", workingTools: [], endings: [submitReview] };
  const journal = new Journal(session.host);
  await journal.begin(session, task);
  const toolbox = openToolbox({ session, task, journal });
  const workspace = await sandboxWith({ a: "" });
  const run = { session, role: task.role, journal, model: await openModel(session.model), task, toolbox };
  const gateway = await openGateway(run, workspace);
  const post = async (path, body, TOKEN = gateway.token) => {
    const env = { POST, TOKEN, ADDRESS: gateway.url + path, BODY: JSON.stringify(body) };
    return (await workspace.exec({ command: 'node -e "$POST"', env, timeoutMs: 60_000 })).output;
  };
  return { ...made, gateway, post };
}

const messages = [{ role: "user", content: "Hello" }];

test.each([
  [
    "anthropic",
    "/v1/messages",
    {
      messages,
      tools: [
        { name: "t", input_schema: { type: "object" } },
        { type: "web_search_20250305", name: "w" },
      ],
    },
  ],
  ["openai", "/v1/responses", { input: messages, tools: [{ type: "function", name: "t" }, { type: "web_search" }] }],
  ["openai", "/v1/chat/completions", { messages, tools: [{ type: "function", function: { name: "t" } }] }],
])(
  "%s at %s: an unstreamed call is metered, for the role's model and without hosted tools",
  async (provider, path, body) => {
    const { model, host, metered, post } = await start(provider);
    expect(await post(path, { ...body, model: "a-dearer-one", n: 50, mcp_servers: [] })).toMatch(
      /^200 .*submit_review/,
    );
    expect(model.requests).toMatchObject([{ model: "scripted", role: "reviewer", tools: ["t"] }]);
    expect(model.requests[0].body).not.toHaveProperty("n");
    expect(model.requests[0].body).not.toHaveProperty("mcp_servers");
    expect(metered()).toEqual(model.usage);
    expect(host.history.at(-1).parts).toMatchObject([{ tool: "submit_review" }]);
  },
);

test("a protocol that the model's provider does not serve ends the work, and says so", async () => {
  const { model, gateway, post } = await start("mistral");
  expect(await post("/v1/messages", { messages })).toMatch(/^400/);
  const reason = expect.stringMatching(/speaks Messages, which the provider of mistral:scripted does not serve/);
  expect(await gateway.close()).toMatchObject({ halt: { outcome: { kind: "refused", reason } } });
  expect(model.requests).toEqual([]);
});

test("what is not a plain model call with the token reaches no provider", async () => {
  const { model, host, post } = await start();
  const image = { type: "image", source: { type: "url", url: `${model.url}/image.png` } };
  const submit = { name: "submit_review", arguments: { findings: [] } };

  expect(await post("/v1/messages", { messages }, "wrong")).toMatch(/^401/);
  expect(await post("/v1/files", {})).toMatch(/^404/);
  expect(await post("/v1/messages", { messages: 7 })).toMatch(/^400/);
  for (const block of [image, { type: "tool_result", tool_use_id: "a", content: [image] }]) {
    expect(await post("/v1/messages", { messages: [{ role: "user", content: [block] }] })).toMatch(
      /^400 .*as data only/,
    );
  }
  expect(await post("/mcp", { jsonrpc: "2.0", id: 1, method: "tools/call", params: submit })).toContain(
    "directly by the model",
  );
  expect(model.requests).toEqual([]);
  expect(host.history).toHaveLength(1);
});
