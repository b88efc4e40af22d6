import { call } from "@/demo/scripted-model/by-role";
import type { ScriptedAnswer, ScriptedRequest } from "@/demo/scripted-model/script";
import { startScriptedModel } from "@/demo/scripted-model/start-scripted-model";
import { makeRepo, tempDir } from "@/e2e/support/git-fixture";
import { readAgent } from "@/server/agents/read-agents";
import { PROVIDERS, type Provider } from "@/server/core/models/providers";
import { contractSchema } from "@/server/core/run/plan/contract";
import { repoSettingsSchema } from "@/server/core/settings/repo-settings";
import { memoryHost } from "@/workers/agent/memory-host";
import { coderTask } from "@/workers/agent/roles/coder";
import { runTask } from "@/workers/agent/run-task";
import { openRepository } from "@/workers/git/open-repository";
import { openWorkspace } from "@/workers/sandbox/workspace/open-workspace";
import { repeatedShare } from "./repeated-share";

const TURNS = 30;
/** The first attempt ends here and is sent back, so the rest is a fix. */
const FIRST_SUBMISSION = 20;
const LINES_PER_FILE = 150;

function moduleText(): string {
  return Array.from({ length: LINES_PER_FILE }, (_, line) => `export const value${line} = () => ${line};\n`).join("");
}

/** Reads a module, edits it and runs a command, over and over. */
function replyAt(turn: number): ScriptedAnswer {
  if (turn === FIRST_SUBMISSION || turn === TURNS) return call("submit_work", { summary: "Done." });
  const path = `src/module-${Math.floor((turn - 1) / 3)}.js`;
  if (turn % 3 === 1) return { text: `Reading ${path}.`, ...call("read", { path }) };
  if (turn % 3 === 2) return call("edit", { path, oldText: "() => 7;", newText: "() => 8;" });
  return call("bash", { command: `tail -n 30 ${path}` });
}

/** In the order that providers cache it. Cache marks move, but are not part of what is cached. */
function cachedText({ body }: ScriptedRequest): string {
  const { tools, toolConfig, system, systemInstruction, messages, input, contents } = body;
  const parts = [tools, toolConfig, system, systemInstruction, messages ?? input ?? contents].flat();
  return JSON.stringify(parts, (key, value) => {
    if (Array.isArray(value)) return value.filter((item) => !item?.cachePoint);
    return key === "cache_control" ? undefined : value;
  });
}

/** The share of a 30-turn coder's input, in characters, that repeats the start of the request before it. */
async function measurePrefix(provider: Provider): Promise<number> {
  const files = Object.fromEntries(Array.from({ length: 10 }, (_, index) => [`src/module-${index}.js`, moduleText()]));
  const repository = await openRepository({ origin: await makeRepo(files) });
  const settings = repoSettingsSchema.parse({ gates: [{ name: "test", run: "npm test" }] });
  const workspace = await openWorkspace({
    repository,
    commit: (await repository.fetch()).commit ?? "",
    settings,
    access: "write",
  });
  let turn = 0;
  const model = await startScriptedModel(() => replyAt(++turn));
  try {
    const contract = contractSchema.parse({
      key: "eight",
      title: "Eight",
      objective: "Make each 7 an 8.",
      criteria: ["No value is 7"],
      claims: ["src/**"],
    });
    const input = {
      brief: contract.objective,
      amendments: [],
      contract,
      articles: [],
      dependencies: [],
      requestFile: async () => ({ granted: false, reason: "" }),
    };
    const { signal } = new AbortController();
    const session = {
      agent: (await readAgent({ name: "coder" })).agent,
      model: model.access(provider),
      host: memoryHost(),
      workspace: async () => workspace,
      signal,
    };
    await runTask({ ...session, promptId: "first" }, coderTask({ ...input, feedback: [] }));
    await runTask({ ...session, promptId: "fix" }, coderTask({ ...input, feedback: ["not ok 1 - no value is 7"] }));
  } finally {
    await Promise.all([model.close(), workspace.close()]);
  }
  if (turn !== TURNS) throw new Error(`The coder took ${turn} turns, not ${TURNS}.`);
  return repeatedShare(model.requests.map(cachedText));
}

export async function prefix(): Promise<void> {
  process.env.MILLWRIGHT_HOME = tempDir();
  for (const provider of PROVIDERS) {
    console.log(`${provider}: ${((await measurePrefix(provider)) * 100).toFixed(1)}% repeated prefix (scripted model)`);
  }
}
