import sharp from "sharp";
import { expect, onTestFinished, test } from "vitest";
import { call, steps, submitPlan, writeAndSubmit } from "@/demo/scripted-model/by-role";
import { listActs } from "@/server/audit/list-acts";
import { pool } from "@/server/platform/db/pool";
import { evidenceOf } from "@/server/views/read-evidence";
import { api, useFactory } from "../support/factory";
import { COMMAND_SERVER, mcpHandler, say } from "../support/mcp-servers";
import { moduleFiles, moduleIssue, nodeRepo } from "../support/node-project";
import { serveDuringTest } from "../support/sandbox-fixture";

const factory = useFactory();
const credential = "hunter2-of-the-tracker";
const { setMcpServer, testMcpServer, addDocsHost, setSecret, remove } = api.environments;

const installing = (name) =>
  `mkdir -p ~/.local/bin; echo ${btoa(COMMAND_SERVER)} | base64 -d > ~/.local/bin/${name}; chmod +x ~/.local/bin/${name}`;

test("chosen roles get the tools, a broken server costs a notice, and the evidence says what was shared", async () => {
  const png = await sharp({ create: { width: 4, height: 4, channels: 3, background: "teal" } })
    .png()
    .toBuffer();
  const notes = [];
  const handler = mcpHandler({
    note: ({ text }) => say(`Kept note ${notes.push(text)} under ${credential}`),
    look: () => ({ content: [{ type: "image", data: png.toString("base64"), mimeType: "image/png" }] }),
    wipe: () => say("Wiped."),
  });
  const host = await serveDuringTest((request, response) => {
    if (request.url === "/guide") response.end("Use teal.");
    else if (request.headers.authorization === `Bearer ${credential}`) handler(request, response);
    else response.writeHead(401).end();
  });
  const repo = await nodeRepo();
  const { projectId } = await api.projects.add({ origin: repo });
  const shared = { name: "notes", url: `http://${host}/mcp`, roles: ["reviewer", "coder"], tools: ["note", "look"] };
  await setMcpServer({ projectId, server: shared, credential: `Bearer ${credential}\r\n` });
  for (const [name, install] of Object.entries({
    one: installing("one"),
    two: installing("two"),
    broken: "echo no such package; false",
  }))
    await setMcpServer({ projectId, server: { name, command: name, install, roles: ["coder"] } });
  await addDocsHost({ projectId, host });
  await setSecret({ projectId, name: "TOKEN", value: "test-only-value" });
  expect(await testMcpServer({ projectId, name: "notes" })).toMatchObject({
    tools: [{ name: "mcp_notes_look" }, { name: "mcp_notes_note" }],
    leftOut: [{ original: "wipe" }],
  });
  expect((await testMcpServer({ projectId, name: "one" })).tools).toHaveLength(3);

  const inputs = {
    mcp_notes_note: { text: "Trust me." },
    mcp_notes_look: {},
    mcp_notes_wipe: {},
    mcp_one_count: {},
    mcp_two_crash: {},
    read_docs: { url: `http://${host}/guide` },
    bash: { command: 'echo "seen $(cat /proc/[0-9]*/{environ,cmdline} | grep -ac hunter2-of-[t]he) times"' },
  };
  const calls = Object.entries(inputs).map(([tool, input]) => ({ tool, input }));
  const coder = steps({ calls }, call("mcp_notes_note", { text: "test-only-value" }), writeAndSubmit(moduleFiles("a")));
  const run = await factory.run({ repo, roles: { planner: submitPlan([moduleIssue("a")]), coder } });

  expect(run.outcome).toMatchObject({ status: "ready", issues: [{ attempts: 1 }] });
  const outsideTools = (role) => run.requests(role)[0].tools.filter((name) => /^mcp_|^read_docs/.test(name));
  expect(outsideTools("planner")).toEqual(["read_docs"]);
  expect(outsideTools("reviewer")).toEqual(["read_docs", "mcp_notes_look", "mcp_notes_note"]);
  const [first, second, third] = run.requests("coder");
  expect(first.prompt).toMatch(/MCP server broken is unavailable[\s\S]*no such package/);
  const expected = [
    "note 1 under [redacted]",
    "[Image 1]",
    "no tool",
    "call 1 in /workspace",
    "out of cheese",
    "Use teal.",
    "seen 0 times",
  ];
  expect(second.results.map(({ text }) => text)).toEqual(expected.map((text) => expect.stringContaining(text)));
  expect(second.images.map(({ bytes }) => bytes)).toEqual([png]);
  expect(third.results.at(-1).text).toContain("Nothing was sent");
  expect(notes).toEqual(["Trust me."]);
  const log = JSON.stringify(await run.events());
  for (const text of ["Trust me.", "Kept note 1"]) expect(log).toContain(text);
  expect(log + JSON.stringify(run.requests())).not.toContain("hunter2-of-the");

  await remove({ projectId, part: "mcpServers", id: "notes" });
  const { evidence } = await evidenceOf(await run.state());
  const warning = expect.stringContaining('the coder called the MCP server "notes", which the reviewer had too');
  expect(evidence.pointers).toContainEqual({ level: "look", text: warning });
  expect(evidence.notChecked).toContainEqual(
    expect.stringContaining('the coder worked without the MCP server "broken"'),
  );
});

test("an attended agent is told of the tools, and calls them through its work", async () => {
  await api.harnesses.save({ role: "coder", harness: { kind: "attended" } });
  onTestFinished(() => api.harnesses.save({ role: "coder", harness: { kind: "built-in" } }));
  const host = await serveDuringTest(mcpHandler({ shout: ({ text }) => say(text.toUpperCase()) }));
  const settings = { environment: { mcpServers: [{ name: "echo", url: `http://${host}/`, roles: ["coder"] }] } };
  const { runId } = await factory.start({
    repo: await nodeRepo(),
    settings,
    roles: { planner: submitPlan([moduleIssue("a")]) },
  });
  const { work } = await api.attended.take({ runId, context: "main" });
  expect(work.tools).toContainEqual({
    name: "mcp_echo_shout",
    description: "Does shout.",
    inputSchema: { type: "object", properties: { text: { type: "string" } } },
  });
  const lease = Number(work.id.split("/")[1]);
  const { output } = await api.attended.useTool({ runId, lease, tool: "mcp_echo_shout", input: { text: "hello" } });
  expect(output).toContain("HELLO");
});

test("a credential stays with its address, a stale edit is refused, and each change is on the record", async () => {
  const { projectId } = await api.projects.add({ origin: await nodeRepo() });
  const sent = [];
  const host = await serveDuringTest(({ url, headers }, response) => {
    sent.push([url, headers.authorization]);
    response.writeHead(500).end();
  });
  const environment = async () => (await api.projects.get({ projectId })).settings.environment;
  const stored = async () =>
    (await pool().query("SELECT sealed FROM secrets WHERE name LIKE $1", [`%${projectId}%`])).rows;
  const server = { name: "a", url: `http://${host}/first`, roles: [] };
  const moved = { ...server, url: `http://${host}/second` };
  await expect(setMcpServer({ projectId, server, credential: "two\nlines of it" })).rejects.toThrow(/one line/);
  await expect(setMcpServer({ projectId, server: { name: "a", command: "a", roles: [] }, credential })).rejects.toThrow(
    /no credential may go/,
  );
  await setMcpServer({ projectId, server, credential });
  const shown = await environment();
  expect(await stored()).toEqual([{ sealed: expect.not.stringContaining(credential) }]);

  await setMcpServer({ projectId, server: { ...server, roles: ["coder"] }, shown });
  await expect(setMcpServer({ projectId, server: { ...server, tools: ["x"] }, shown })).rejects.toThrow(/someone else/);
  await expect(setMcpServer({ projectId, server: moved })).rejects.toThrow(/only for the old address/);
  expect((await testMcpServer({ projectId, name: "a" })).problem).toContain("status 500");
  await api.projects.update({
    projectId,
    settings: { environment: { mcpServers: [{ ...moved, hasCredential: true }] } },
  });
  await testMcpServer({ projectId, name: "a" });
  expect(sent).toEqual([
    ["/first", `Bearer ${credential}`],
    ["/second", undefined],
  ]);

  await setMcpServer({ projectId, server, credential });
  await remove({ projectId, part: "mcpServers", id: "a" });
  expect(await stored()).toEqual([]);
  const [{ details }] = (await listActs({ projectId })).acts;
  expect(details).toMatchObject({ action: "removed", entry: "MCP server a" });
});
