import { readArguments } from "@/server/core/agents/near-valid/read-calls";
import type { AgentOutcome } from "./agent-host";
import { unansweredCalls } from "./conversation";
import { Journal } from "./journal";
import { judgeProgress } from "./judge-progress";
import type { AttendedAgent, Session } from "./session";
import type { AgentTask } from "./task";
import { openToolbox } from "./toolbox";
import { failure } from "./tools/tool";

/** Like `runLoop`, but each reply comes from a person's own agent, and so is neither bought nor counted. */
export async function runAttended<Ending>(
  session: Session,
  task: AgentTask<Ending>,
  attendant: AttendedAgent,
): Promise<AgentOutcome<Ending>> {
  const journal = new Journal(session.host);
  const toolbox = openToolbox({ session, task, journal });
  const unlimited = { ...session, agent: { ...session.agent, maxTurns: Infinity } };
  await journal.begin(session, task);
  // Work that ended with a question goes on from the answer, which whoever takes it next must find in its prompts.
  if ("outcome" in judgeProgress(journal.turns, unlimited, task)) await journal.addMessages(true);
  // Work that only has its ending left to record is offered to nobody, whose lease would outlast a question.
  const resumed = judgeProgress(journal.turns, unlimited, task);
  const isOver =
    "outcome" in resumed && resumed.outcome.kind === "ended" && unansweredCalls(journal.turns).length === 0;
  if (!isOver) await attendant.open(toolbox.tools);
  for (;;) {
    for (const call of unansweredCalls(journal.turns)) await toolbox.carryOut(call);
    const progress = judgeProgress(journal.turns, unlimited, task);
    if ("outcome" in progress) return progress.outcome;
    const sent = await attendant.nextReply(journal.turns);
    const reply = { ...sent, parts: readArguments(sent.parts, toolbox.tools) };
    const isEnding = (tool: string): boolean => task.endings.some(({ name }) => name === tool);
    const hasNews = await journal.addMessages(reply.parts.some((part) => part.type === "call" && isEnding(part.tool)));
    await attendant.record(reply);
    journal.turns.push(reply);
    // The agent gets a message with its call's result, which would be too late if that call ended the work.
    const endings = unansweredCalls(journal.turns).filter(({ tool }) => isEnding(tool));
    for (const call of hasNews ? endings : [])
      await journal.result(call, failure(`A message has come for you. Act on it, then call ${call.tool} again.`));
  }
}
