import type { Actor } from "@/server/core/actor";
import { type Agent, parseAgentFile } from "@/server/core/agent-file";
import { MillwrightError } from "@/server/core/errors";
import { castingProblem } from "@/server/core/library/casting";
import { isBuiltIn } from "@/server/core/library/roles";
import { prisma } from "@/server/platform/db/prisma";
import { changeLibrary } from "@/server/platform/log/change-library";
import { redactText } from "@/server/platform/log/redact";
import { knownSecrets } from "@/server/platform/secrets/known-secrets";
import { findAgent } from "./read-agents";
import { castingsWith } from "./read-casting";

export interface SavedAgent {
  name: string;
  number: number;
  version: string;
  changed: boolean;
}

const FILE = "AGENT.md";

/** The agent that a text describes, and the text as it would be stored. */
export async function checkAgentText(given: { text: string; file?: string }): Promise<{ agent: Agent; text: string }> {
  const { file = FILE } = given;
  const agent = parseAgentFile({ text: given.text, file });
  const { name } = agent;
  const text = `${given.text.replace(/\r\n?/g, "\n").trim().toWellFormed()}\n`;
  const invalid = (problem: string): MillwrightError => new MillwrightError("invalid", `${file}: ${problem}`);
  // The page that makes an agent is /agents/new.
  if (isBuiltIn(name) || name === "new")
    throw invalid(`the name "${name}" is taken. Choose another, such as my-${name}.`);
  // The log would redact it, and the agent would no longer be what was written.
  const secrets = await knownSecrets();
  if (redactText(text, secrets) !== text) {
    const line = text.split("\n").findIndex((each) => redactText(each, secrets) !== each) + 1;
    throw invalid(
      `${line ? `line ${line}` : "it"} holds what looks like a credential. Remove it, or shorten it to an example.`,
    );
  }
  return { agent, text };
}

/** Refuses a version that could not play a part that a project has given the agent. */
export async function checkCastings({ agent, file = FILE }: { agent: Agent; file?: string }): Promise<void> {
  const problem = (await castingsWith(agent.name)).map(({ casting }) => castingProblem(casting, agent)).find(Boolean);
  if (problem) throw new MillwrightError("invalid", `${file}: ${problem}`);
}

/** Makes the text the agent's current version, unless it is that already. */
export async function saveAgent(options: {
  actor: Actor;
  text: string;
  file?: string;
  /** The version that was edited, or 0 for a new agent, so that nobody overwrites what they have not seen. */
  basedOn?: number;
  restores?: number;
}): Promise<SavedAgent> {
  const { actor: by, file, basedOn, restores = null } = options;
  const { agent, text } = await checkAgentText(options);
  const { name, version } = agent;

  let saved = { name, version, number: 0, changed: false };
  await changeLibrary(async () => {
    const current = await findAgent({ name });
    saved = { ...saved, number: current?.number ?? 0 };
    if (basedOn !== undefined && basedOn !== saved.number) {
      const fix = basedOn === 0 ? "Choose another name, or edit that one." : "Look at it, and make your change again.";
      throw new MillwrightError(
        "conflict",
        `${name} is now ${current ? `at version ${current.number}` : "archived"}. ${fix}`,
      );
    }
    if (current?.version === version) return [];
    await checkCastings({ agent, file });
    const number = ((await prisma().agent.findUnique({ where: { name } }))?.number ?? 0) + 1;
    saved = { ...saved, number, changed: true };
    return [{ type: "agent.saved", data: { name, number, version, text, restores, by } }];
  });
  return saved;
}
