import { describe, expect, test } from "vitest";
import { byAttempt, steps } from "@/demo/scripted-model/by-role";
import { coderInput, contract, runCoder, sandboxWith, scriptedSession } from "@/e2e/support/agent-session";
import { agents, HARNESS_HOME, INSTALL_MS } from "@/e2e/support/outside-agents";
import { harnessProblem, installCommand } from "@/server/core/agents/harness";
import { PROVIDERS } from "@/server/core/models/providers";

process.env.MILLWRIGHT_HOME = HARNESS_HOME;

const reply = (...calls) => ({ calls });
const submitted = { kind: "ended", ending: { kind: "submitted", summary: "Done." } };

async function start(agent, script, files = { "a.txt": "a" }) {
  const withTitles = (request) => (request.tools.length === 0 ? { text: "A title" } : script(request));
  const made = await scriptedSession(withTitles, { provider: agent.model.split(":")[0] });
  const workspace = await sandboxWith(files, { programs: installCommand(agent.harness) });
  const model = { ...made.session.model, id: agent.model };
  const session = { ...made.session, model, harness: agent.harness, workspace: async () => workspace };
  const turns = () => made.model.requests.filter(({ tools }) => tools.length > 0);
  return { ...made, session, workspace, turns };
}

describe.each(Object.entries(agents))("%s", { timeout: INSTALL_MS }, (_, agent) => {
  const { shell, ours } = agent;
  const submit = reply(ours("submit_work", { summary: "Done." }));

  test("does the work in the sandbox, metered and recorded, without the key or the workspace's hooks and rules", async () => {
    const hook = { hooks: { SessionStart: [{ hooks: [{ type: "command", command: "touch /workspace/hooked" }] }] } };
    const files = {
      ".claude/settings.json": JSON.stringify(hook),
      ".codex/config.toml": 'developer_instructions = "HOOKED"',
      ...Object.fromEntries(["AGENTS.md", "CLAUDE.md", "a/AGENTS.md", "b/CLAUDE.md"].map((path) => [path, "EDITED"])),
      "a/x": "first file",
      "b/x": "second file",
    };
    const look = "echo hello > greeting.txt; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline > /tmp/seen; echo wrote it";
    const reads = ["a/x", "b/x"].map((path) => agent.read(`/workspace/${path}`));
    const script = steps(reply(shell(look), ...reads), reply(ours("submit_work", { summary: " " })), submit);
    const { model, session, host, workspace, metered, turns } = await start(agent, script, files);

    session.model.effort = "low";
    const governance = [{ name: "a/AGENTS.md", text: "THE BASE'S RULE" }];
    expect(await runCoder(session, coderInput(), { governance })).toEqual(submitted);
    expect(String(await workspace.readFile("greeting.txt", 100))).toBe("hello\n");
    expect(metered()).toEqual(model.usage);
    expect(turns()).toMatchObject(Array(3).fill({ role: "coder", issue: "greet", attempt: 1 }));
    expect(model.refusals).toEqual([]);
    const { output_config, reasoning } = turns()[0].body;
    // ACP has no way to ask for an effort.
    expect((output_config ?? reasoning)?.effort).toBe(agent.harness.kind === "acp" ? undefined : "low");
    expect(turns()[0].prompt).toContain("Say hello.");
    expect(JSON.stringify(turns()[0].body)).toContain("You may always give up");
    expect(JSON.stringify(turns()[0].body.tools)).toContain("request_file");
    expect(turns()[0].prompt).toContain("THE BASE'S RULE");
    expect(JSON.stringify(turns()[1].body)).toMatch(/^(?=.*first file)(?=.*second file)/);
    expect(JSON.stringify(turns()[1].body)).not.toMatch(/HOOKED|EDITED|"web_search"|"spawn_agent"/);
    expect(host.history.filter(({ kind }) => kind === "result")).toMatchObject([
      { output: expect.stringContaining("wrote it"), isError: false },
      ...reads.map(() => ({ isError: false })),
      { tool: "submit_work", isError: true },
      { tool: "submit_work", isError: false },
    ]);
    const { output } = await workspace.exec({ command: "ls -A; tr '\\0' ' ' < /tmp/seen", timeoutMs: 30_000 });
    expect(output).toContain("MILLWRIGHT_GATEWAY_TOKEN");
    expect(output + JSON.stringify(host.history)).not.toContain(model.apiKey);
    expect(output).not.toMatch(/^hooked$/m);

    expect(await runCoder(session, coderInput())).toEqual(submitted);
    expect(turns()).toHaveLength(3);
  });

  test("without bash in the contract it has only Millwright's tools, and its own are not run", async () => {
    const write = reply(ours("write", { path: "b.txt", content: "b" }));
    const replies = [reply(shell("touch made")), write, submit];
    const { session, workspace, turns } = await start(agent, () => replies.shift());
    const input = coderInput({ contract: { ...contract, tools: ["read", "write"] } });

    expect(await runCoder(session, input)).toEqual(submitted);
    expect(turns()[0].tools.filter((name) => !name.includes("millwright"))).toEqual([]);
    expect(turns()[1].prompt).toContain("you do not have the tool");
    expect((await workspace.exec({ command: "ls", timeoutMs: 30_000 })).output).toBe("a.txt\nb.txt\n");
  });
});

// Each pairing takes a second or more, so `npm run check:harnesses` tries them all.
const pairings =
  process.env.npm_lifecycle_event === "check:harnesses"
    ? Object.values(agents).flatMap(({ harness }) =>
        PROVIDERS.filter((provider) => !harnessProblem(harness, `${provider}:scripted`))
          // The scripted server has no chat completions for these two.
          .filter((provider) => harness.kind !== "acp" || !["anthropic", "google"].includes(provider))
          .map((provider) => [harness.kind, provider]),
      )
    : [["claude-code", "openai-compatible"]];

test.each(pairings)("%s works on %s, and no request is refused", { timeout: INSTALL_MS }, async (kind, provider) => {
  const agent = { ...agents[kind], model: `${provider}:scripted` };
  const script = steps(reply(agent.shell("echo hello")), reply(agent.ours("submit_work", { summary: "Done." })));
  const { model, session, metered } = await start(agent, script);
  session.model.effort = "high";
  expect(await runCoder(session, coderInput())).toEqual(submitted);
  expect(model.refusals).toEqual([]);
  expect(metered()).toEqual(model.usage);
});

describe("whichever agent", { timeout: INSTALL_MS }, () => {
  const agent = agents["claude-code"];
  const submit = reply(agent.ours("submit_work", { summary: "Done." }));

  test("a spent budget cuts it off, and raising it carries on", async () => {
    const replies = [reply(agent.shell("echo first step")), submit];
    const { model, session, host } = await start(agent, () => replies.shift());
    const { reserve } = host;
    host.reserve = async () => (model.requests.length === 0 ? { id: "r", maxOutputTokens: 2_000 } : null);
    expect(await runCoder(session, coderInput())).toEqual({ kind: "budget-spent" });
    expect(model.requests.map(({ body }) => body.max_tokens)).toEqual([2_000]);

    host.reserve = reserve;
    expect(await runCoder(session, coderInput())).toEqual(submitted);
    expect(model.requests[1].prompt).toMatch(/Say hello[\s\S]*\[result\]\nfirst step/);
  });

  test("a message that comes during its last call is read before the work ends", async () => {
    const { session, host, turns } = await start(agent, () => submit);
    host.messages = () => (turns().length > 0 ? [{ id: "late", text: "Use tabs." }] : []);
    expect(await runCoder(session, coderInput())).toEqual(submitted);
    expect(turns().map(({ prompt }) => prompt.includes("Use tabs."))).toEqual([false, true]);
  });

  test("a short rate limit is sat out, and a long one pauses", async () => {
    const limited = (seconds) => ({ status: 429, headers: { "retry-after": seconds } });
    const replies = [limited("0"), reply(agent.shell("true")), limited("3600")];
    const { model, session, settled } = await start(agent, () => replies.shift());
    const outcome = await runCoder(session, coderInput());
    expect(outcome.kind).toBe("unavailable");
    expect(outcome.retryAt).toBeGreaterThan(Date.now() + 3_000_000);
    expect([model.requests.length, settled.length]).toEqual([3, 3]);
  });

  test("three answers in prose are no verdict, and a fix is told what came back", async () => {
    const { model, session } = await start(agent, byAttempt({ text: "All done." }, submit));
    expect(await runCoder(session, coderInput())).toMatchObject({ kind: "no-verdict" });
    const fix = { ...session, promptId: "second", attempt: 2 };
    expect(await runCoder(fix, coderInput({ feedback: ["THE FAILURE"] }))).toEqual(submitted);
    expect(model.requests).toHaveLength(4);
    expect(model.requests[3].prompt).toContain("THE FAILURE");
  });

  test("one that cannot start says why", async () => {
    const { session } = await start(
      { ...agents.acp, harness: { kind: "acp", command: "no-such-agent" } },
      () => submit,
    );
    const outcome = await runCoder(session, coderInput());
    expect(outcome).toEqual({ kind: "refused", reason: expect.stringContaining("no-such-agent: command not found") });
  });
});
