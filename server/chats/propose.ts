import { findAgent, readAgent } from "@/server/agents/read-agents";
import { assignmentsWith } from "@/server/agents/read-role-assignments";
import { nameTaken } from "@/server/agents/rename-agent";
import { checkAgentText, checkAssignments } from "@/server/agents/save-agent";
import type { ToolCall, Turn } from "@/server/core/agents/turn";
import { type CardProposal, CHAT_LIMITS } from "@/server/core/chat/chat";
import { unshowable } from "@/server/core/chat/unshowable";
import { MillwrightError } from "@/server/core/errors";
import { WORKING_TOOLS } from "@/server/core/run/plan/contract";
import { prisma } from "@/server/platform/db/prisma";
import { redactText } from "@/server/platform/log/redact";
import { knownSecrets } from "@/server/platform/secrets/known-secrets";

type RunRequest = { name: string; prompt: string };

function refuse(problem: string | null | false): void {
  if (problem) throw new MillwrightError("invalid", problem);
}

/** Whether the builder has read the agent, but has neither read nor itself drafted the text that it has now. */
function hasReadOnlyOlder(turns: readonly Turn[], name: string, text: string): boolean {
  const calls = turns.flatMap((turn) =>
    turn.kind === "reply" ? turn.parts.filter((part) => part.type === "call") : [],
  );
  const inputOf = ({ input }: ToolCall): { name?: unknown; text?: unknown } => input ?? {};
  const readIds = calls.filter((call) => call.tool === "read_agent" && inputOf(call).name === name).map(({ id }) => id);
  const read = turns.flatMap((turn) => (turn.kind === "result" && readIds.includes(turn.callId) ? turn.output : []));
  const known = [...read, ...calls.map((call) => inputOf(call).text)];
  return read.length > 0 && !known.some((each) => String(each).trim() === text.trim());
}

/** Throws whatever saving the text would. `turns` is the builder's conversation. */
export async function proposeSave(draft: string, turns: readonly Turn[]): Promise<CardProposal> {
  const { agent, text } = await checkAgentText({ text: draft });
  refuse(unshowable(text));
  await checkAssignments({ agent });
  const { name } = agent;
  const [current, assigned] = await Promise.all([findAgent({ name }), assignmentsWith(name)]);
  if (!current && (await prisma().agent.count({ where: { name } })) > 0) throw nameTaken({ name, archived: true });
  refuse(
    current?.version === agent.version && `That is the text of ${name} as it stands, so there is nothing to save.`,
  );
  refuse(
    current !== null &&
      hasReadOnlyOlder(turns, name, current.text) &&
      `${name} has changed since you read it. Read it again, and keep what has changed.`,
  );
  const projects = assigned.map(({ project }) => project);
  return { kind: "save", name, number: current?.number ?? 0, before: current?.text ?? "", text, projects };
}

/** `model` is for an agent that names none. */
export async function proposeRun({ name, prompt }: RunRequest, model: string): Promise<CardProposal> {
  const { agent, number, builtIn } = await readAgent({ name });
  refuse(builtIn && `${name} is built in, and works only in its role. Only a custom agent can run here.`);
  refuse(unshowable(prompt));
  refuse(
    redactText(prompt, await knownSecrets()) !== prompt && "The prompt holds what looks like a credential. Remove it.",
  );
  return {
    kind: "run",
    name,
    number,
    prompt,
    model: agent.model ?? model,
    tools: agent.tools ?? [...WORKING_TOOLS],
    image: agent.sandbox.image ?? null,
    timeoutMs: agent.sandbox.timeoutMs ?? CHAT_LIMITS.runMs,
  };
}
