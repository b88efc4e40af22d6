import type { Actor } from "@/server/core/actor";
import { parseAgentFile } from "@/server/core/agent-file";
import { MillwrightError } from "@/server/core/errors";
import { castingProblem } from "@/server/core/library/casting";
import { isRole } from "@/server/core/library/roles";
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

/** Makes the text the agent's current version, unless it is that already. */
export async function saveAgent(options: {
  actor: Actor;
  text: string;
  file?: string;
  /** The version that was edited, or 0 for a new agent, so that nobody overwrites what they have not seen. */
  basedOn?: number;
  restores?: number;
}): Promise<SavedAgent> {
  const { actor: by, file = "AGENT.md", basedOn, restores = null } = options;
  const agent = parseAgentFile({ text: options.text, file });
  const { name, version } = agent;
  const text = `${options.text.replace(/\r\n?/g, "\n").trim().toWellFormed()}\n`;
  const invalid = (problem: string): MillwrightError => new MillwrightError("invalid", `${file}: ${problem}`);
  // The page that makes an agent is /agents/new.
  if (isRole(name) || name === "new") throw invalid(`the name "${name}" is taken. Choose another, such as my-${name}.`);
  // The log would redact it, and the agent would no longer be what was written.
  const secrets = await knownSecrets();
  if (redactText(text, secrets) !== text) {
    const line = text.split("\n").findIndex((each) => redactText(each, secrets) !== each) + 1;
    throw invalid(
      `${line ? `line ${line}` : "it"} holds what looks like a credential. Remove it, or shorten it to an example.`,
    );
  }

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
    const problem = (await castingsWith(name)).map(({ casting }) => castingProblem(casting, agent)).find(Boolean);
    if (problem) throw invalid(problem);
    const number = ((await prisma().agent.findUnique({ where: { name } }))?.number ?? 0) + 1;
    saved = { ...saved, number, changed: true };
    return [{ type: "agent.saved", data: { name, number, version, text, restores, by } }];
  });
  return saved;
}
