import type { AgentOutcome } from "./agent-host";
import { unansweredCalls } from "./conversation";
import { Journal } from "./journal";
import { judgeProgress } from "./judge-progress";
import { openModel } from "./model/open-model";
import { nextReply } from "./next-reply";
import type { Session } from "./session";
import type { AgentTask } from "./task";
import { openToolbox } from "./toolbox";

/** The built-in harness. It keeps nothing but the journal, so any worker can carry on from the record. */
export async function runLoop<Ending>(session: Session, task: AgentTask<Ending>): Promise<AgentOutcome<Ending>> {
  const journal = new Journal(session.host);
  const toolbox = openToolbox(session, task);
  const [model] = await Promise.all([openModel(session.model), journal.begin(session, task)]);
  for (;;) {
    // One at a time, so that calls on one file never race.
    for (const call of unansweredCalls(journal.turns)) {
      session.signal.throwIfAborted();
      await journal.result(call, await toolbox.carryOut(call));
    }
    await journal.addMessages();
    const progress = judgeProgress(journal.turns, session, task);
    if ("outcome" in progress) return progress.outcome;
    if (progress.reminder) await journal.prompt(progress.reminder.id, progress.reminder.text);
    const stop = await nextReply({ session, role: task.role, journal, model }, toolbox.specs);
    if (stop) return stop;
  }
}
