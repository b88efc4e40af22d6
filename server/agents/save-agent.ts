import { z } from "zod";
import { type Agent, parseAgentFile, withName } from "@/server/core/agents/agent-file";
import type { Edit } from "@/server/core/edit/edit-schemas";
import { mergeEdit } from "@/server/core/edit/merge-edit";
import { MillwrightError } from "@/server/core/errors";
import { assignmentProblem } from "@/server/core/library/role-assignments";
import { isBuiltIn } from "@/server/core/library/roles";
import type { Actor } from "@/server/core/team/actor";
import { prisma } from "@/server/platform/db/prisma";
import { changeLibrary } from "@/server/platform/log/change-library";
import { redactText } from "@/server/platform/log/redact";
import { knownSecrets } from "@/server/platform/secrets/known-secrets";
import { type AgentRef, findAgent, readAgent } from "./read-agents";
import { assignmentsWith } from "./read-role-assignments";
import { nameTaken, renameAgent } from "./rename-agent";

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
  // The log would redact a credential in the text, and the agent would no longer be what was written.
  const secrets = await knownSecrets();
  if (redactText(text, secrets) !== text) {
    const line = text.split("\n").findIndex((each) => redactText(each, secrets) !== each) + 1;
    throw invalid(
      `${line ? `line ${line}` : "it"} holds what looks like a credential. Remove it, or shorten it to an example.`,
    );
  }
  return { agent, text };
}

/** Refuses a version that does not suit a role which a project has assigned to the agent. */
export async function checkAssignments({ agent, file = FILE }: { agent: Agent; file?: string }): Promise<void> {
  const problem = (await assignmentsWith(agent.name))
    .map(({ assignments }) => assignmentProblem(assignments, agent))
    .find(Boolean);
  if (problem) throw new MillwrightError("invalid", `${file}: ${problem}`);
}

export const agentTextSchema = z.object({ text: z.string() });

/** `shown` is the text that was edited, and so says which agent is meant, or null for a new agent. */
interface AgentEdit extends Edit<z.infer<typeof agentTextSchema>> {
  actor: Actor;
  text: string;
  file?: string;
  /** In place of `shown`: the version that was edited, or 0 for a new agent. */
  basedOn?: number;
  restores?: number;
}

/** The text that the edit began from. */
async function shownText(name: string, { shown, basedOn }: AgentEdit): Promise<AgentEdit["shown"]> {
  if (shown !== undefined || basedOn === undefined) return shown;
  return basedOn === 0 ? null : { text: (await readAgent({ name, number: basedOn })).text };
}

/** Makes the text the agent's current version, unless it is that already. Another `name` than was shown renames it. */
export async function saveAgent(options: AgentEdit): Promise<SavedAgent> {
  const { actor: by, file, overwrite, restores = null } = options;
  const { agent, text } = await checkAgentText(options);
  const { name, version } = agent;
  const from = options.shown ? parseAgentFile({ text: options.shown.text, file: FILE }).name : name;
  if (isBuiltIn(from)) throw new MillwrightError("invalid", `${from} is built in. Copy it as a new agent instead.`);

  const saved = { name, version, number: 0, changed: false };
  await changeLibrary(async () => {
    const [shown, current, stored] = await Promise.all([
      shownText(name, options),
      findAgent({ name: from }),
      prisma().agent.findUnique({ where: { name: from } }),
    ]);
    if (shown === null && stored) throw nameTaken(stored);
    const renaming = from === name ? [] : await renameAgent({ from, name, by });
    mergeEdit({
      what: `the agent ${from}`,
      note: `It is now ${current ? `at version ${current.number}` : "archived or renamed"}.`,
      schema: agentTextSchema,
      current: current && { text: current.text },
      shown,
      change: { text },
      overwrite,
      restsOn: ["text"],
    });
    saved.number = stored?.number ?? 0;
    if (current?.version === version) return [];
    await checkAssignments({ agent: { ...agent, name: from }, file });
    saved.number += 1;
    saved.changed = true;
    return [...renaming, { type: "agent.saved", data: { name, number: saved.number, version, text, restores, by } }];
  });
  return saved;
}

/** Saves an earlier text as the next version, under the name that the agent has now. */
export async function rollBackAgent({
  name,
  number,
  ...edit
}: Omit<AgentEdit, "text"> & AgentRef): Promise<SavedAgent> {
  const { text, agent } = await readAgent({ name, number });
  return saveAgent({ ...edit, text: withName(text, agent.name, name), file: name, restores: number });
}
