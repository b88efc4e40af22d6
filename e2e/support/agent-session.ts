import { onTestFinished } from "vitest";
import type { Script } from "@/demo/scripted-model/script";
import { startScriptedModel } from "@/demo/scripted-model/start-scripted-model";
import { readAgent } from "@/server/agents/read-agents";
import type { Role } from "@/server/core/library/roles";
import type { Provider } from "@/server/core/models/providers";
import type { TokenUsage } from "@/server/core/models/usage";
import { contractSchema } from "@/server/core/run/plan/contract";
import { repoSettingsSchema } from "@/server/core/settings/repo-settings";
import { memoryHost } from "@/workers/agent/memory-host";
import { type Background, withBackground } from "@/workers/agent/roles/background";
import { type CoderInput, coderTask } from "@/workers/agent/roles/coder";
import { runTask } from "@/workers/agent/run-task";
import type { Session } from "@/workers/agent/session";
import { openRepository } from "@/workers/git/open-repository";
import { openWorkspace } from "@/workers/sandbox/workspace/open-workspace";
import type { WorkspaceOptions } from "@/workers/sandbox/workspace/workspace";
import { type Files, makeRepo, tempDir } from "./git-fixture";

process.env.MILLWRIGHT_HOME = tempDir();

export const settings = repoSettingsSchema.parse({ gates: [{ name: "test", run: "npm test" }] });

export const contract = contractSchema.parse({
  key: "greet",
  title: "Greet",
  objective: "Say hello.",
  criteria: ["It greets"],
  claims: ["**"],
});

export function coderInput(changes: Partial<CoderInput> = {}): CoderInput {
  const requestFile = async () => ({ granted: true, reason: "Nobody claims it." });
  return {
    brief: "THE BRIEF",
    amendments: [],
    contract,
    articles: [],
    dependencies: [],
    feedback: [],
    requestFile,
    ...changes,
  };
}

export function runCoder(session: Session, input: CoderInput, background: Background = { governance: [] }) {
  return runTask(session, withBackground(coderTask(input), background));
}

/** A real sandbox, closed when the test ends. */
export async function sandboxWith(files: Files, options: Partial<WorkspaceOptions> = {}) {
  const repository = await openRepository({ origin: await makeRepo(files) });
  const { commit } = await repository.fetch();
  const workspace = await openWorkspace({ repository, commit: commit ?? "", settings, access: "write", ...options });
  onTestFinished(() => workspace.close());
  return workspace;
}

/** A session on a scripted model, whose host keeps every settlement. It has no workspace unless the test adds one. */
export async function scriptedSession(script: Script, options: { role?: Role; provider?: Provider } = {}) {
  const model = await startScriptedModel(script);
  onTestFinished(() => model.close());
  const inMemory = memoryHost();
  const settled: (TokenUsage | null)[] = [];
  const host: typeof inMemory = {
    ...inMemory,
    settle(reservation, usage, turn) {
      settled.push(usage);
      return inMemory.settle(reservation, usage, turn);
    },
  };
  const session: Session = {
    agent: (await readAgent({ name: options.role ?? "coder" })).agent,
    model: model.access(options.provider),
    host,
    workspace: () => Promise.reject(new Error("This test needs no workspace")),
    promptId: "first",
    issue: "greet",
    attempt: 1,
    signal: new AbortController().signal,
  };
  const metered = () => {
    const sum = (key: keyof TokenUsage) => settled.reduce((total, usage) => total + (usage?.[key] ?? 0), 0);
    return Object.fromEntries(Object.keys(model.usage).map((key) => [key, sum(key as keyof TokenUsage)]));
  };
  return { model, session, host, settled, metered };
}
