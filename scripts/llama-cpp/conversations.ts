import sharp from "sharp";
import { call } from "@/demo/scripted-model/by-role";
import type { ScriptedAnswer } from "@/demo/scripted-model/script";
import { readAgent } from "@/server/agents/read-agents";
import type { Effort } from "@/server/core/models/effort";
import type { AgentHost, AgentMessage, ModelAccess } from "@/workers/agent/agent-host";
import { memoryHost } from "@/workers/agent/memory-host";
import { runTask } from "@/workers/agent/run-task";
import type { AgentTask } from "@/workers/agent/task";
import type { Workspace } from "@/workers/sandbox/workspace/workspace";
import { coderTaskWith, ROLE_TASKS } from "./role-tasks";
import type { StandIn } from "./stand-in";
import { type LlamaServer, WINDOW } from "./start-server";

export const FILES = {
  "a.txt": "FIRST FILE\n",
  "b.txt": "SECOND FILE\n",
  "long.txt": "Some words that take up room in the window.\n".repeat(330),
  "dot.png": await sharp({ create: { width: 8, height: 8, channels: 3, background: "red" } })
    .png()
    .toBuffer(),
};

export const LONG_CONVERSATION = "twenty steps and a fix";

export interface Setting {
  model: ModelAccess;
  server: LlamaServer;
  standIn: StandIn;
  workspace: Workspace;
}

interface Stage {
  task?: AgentTask<unknown>;
  replies: ScriptedAnswer[];
  effort?: Effort;
}

/** One conversation of the built-in loop. A later stage adds a prompt to it, as a fix does. */
export async function converse(setting: Setting, stages: Stage[], host: AgentHost = memoryHost()): Promise<void> {
  const { model, standIn, workspace } = setting;
  for (const { task = coderTaskWith(), replies, effort } of stages) {
    standIn.replies.splice(0, Infinity, ...replies);
    const session = {
      agent: (await readAgent({ name: task.role })).agent,
      model: { ...model, effort },
      host,
      workspace: async () => workspace,
      promptId: `prompt-${host.history.length}`,
      signal: new AbortController().signal,
    };
    const outcome = await runTask(session, task);
    if (standIn.replies.length > 0) throw new Error(`The loop stopped early: ${JSON.stringify(outcome)}`);
  }
}

/** A host whose budget ends after the first request. */
export function oneRequestHost(): AgentHost {
  const host = memoryHost();
  return { ...host, reserve: async (wanted) => (host.history.length > 1 ? null : host.reserve(wanted)) };
}

const read = (path: string): ScriptedAnswer => call("read", { path });
const readBoth = { calls: ["a.txt", "b.txt"].map((path) => ({ tool: "read", input: { path } })) };
const giveUp = call("give_up", { reason: "Enough." });
const fix = coderTaskWith({ feedback: ["THE FAILURE"] });

/** Each gives the texts that the last prompt must hold, since a template can drop a message without an error. */
export const CONVERSATIONS: Record<string, (setting: Setting) => Promise<string[]>> = {
  async "every role's tools"(setting) {
    for (const task of ROLE_TASKS) await converse(setting, [{ task, replies: [{ text: "Hm." }] }], oneRequestHost());
    return ["submit_agent"];
  },
  async "parallel calls"(setting) {
    const reads = setting.server.template.supports_parallel_tool_calls ? [readBoth] : [read("a.txt"), read("b.txt")];
    await converse(setting, [{ replies: [...reads, giveUp] }]);
    return ["a.txt", "b.txt", "FIRST FILE", "SECOND FILE"];
  },
  async "reasoning sent back"(setting) {
    const first = { reasoning: "I should read it.", ...read("a.txt") };
    const second = { reasoning: "And the other.", text: "Reading on.", ...read("b.txt") };
    await converse(setting, [{ replies: [first, second, giveUp], effort: "high" }]);
    return ["FIRST FILE", "SECOND FILE"];
  },
  async "a reply with no call"(setting) {
    await converse(setting, [{ replies: [{ reasoning: "Only thought." }, { text: "ONLY WORDS" }, giveUp] }]);
    return ["ONLY WORDS"];
  },
  async "a message after a result"(setting) {
    const host = memoryHost();
    const said = ["ONE MESSAGE", "ANOTHER MESSAGE"].map((text) => ({ id: text, text }));
    const messages = (): AgentMessage[] => (host.history.some(({ kind }) => kind === "result") ? said : []);
    await converse(setting, [{ replies: [read("a.txt"), read("b.txt"), giveUp] }], { ...host, messages });
    return ["FIRST FILE", "ONE MESSAGE", "ANOTHER MESSAGE", "SECOND FILE"];
  },
  async "a fix"(setting) {
    await converse(setting, [{ replies: [read("a.txt"), giveUp] }, { task: fix, replies: [read("b.txt"), giveUp] }]);
    return ["FIRST FILE", "THE FAILURE", "SECOND FILE"];
  },
  async "a compaction"(setting) {
    const host = memoryHost();
    const filling = { ...read("a.txt"), usage: { inputTokens: WINDOW - 1_000 } };
    await converse(setting, [{ replies: [read("long.txt"), filling, read("b.txt"), giveUp] }], host);
    if (!host.history.some(({ kind }) => kind === "compaction")) throw new Error("The loop did not compact.");
    return ["The agent read some files.", "SECOND FILE"];
  },
  async "another model's turns"(setting) {
    const host = memoryHost();
    const calls = readBoth.calls.map((each, index) => ({ type: "call" as const, id: `toolu_0${index}`, ...each }));
    const parts = [{ type: "reasoning" as const, text: "Both at once." }, ...calls];
    const system = (await readAgent({ name: "coder" })).agent.instructions;
    host.history.push(
      { kind: "prompt", id: "earlier", system, text: "Greet the user." },
      { kind: "reply", model: "anthropic:another", parts, contextTokens: 1_000 },
      ...calls.map(({ id, tool }) => ({
        kind: "result" as const,
        callId: id,
        tool,
        output: `RESULT ${id}`,
        isError: false,
      })),
    );
    await converse(setting, [{ task: fix, replies: [giveUp] }], host);
    return ["a.txt", "b.txt", "RESULT toolu_00", "RESULT toolu_01", "THE FAILURE"];
  },
  async [LONG_CONVERSATION](setting) {
    const steps = Array.from({ length: 20 }, (_, step) => ({
      reasoning: `Step ${step} is to read on.`,
      ...call("read", { path: "long.txt", offset: step * 10 + 1, limit: 10 }),
    }));
    await converse(setting, [{ replies: [...steps, giveUp] }, { task: fix, replies: [giveUp] }]);
    return ["THE FAILURE"];
  },
  async "an image"(setting) {
    await converse(setting, [{ replies: [read("dot.png"), read("a.txt"), giveUp] }]);
    return ["dot.png", "FIRST FILE"];
  },
};
