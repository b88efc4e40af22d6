import type { DescribedTool, Image, Turn } from "@/server/core/agents/turn";
import type { AgentOutcome } from "./agent-host";
import { compact, mustCompact } from "./compact";
import { contextSize } from "./context-size";
import { liveTurns, unansweredCalls } from "./conversation";
import { noteUnsent } from "./images/refused-images";
import { Journal } from "./journal";
import { judgeProgress } from "./judge-progress";
import { type ModelCaller, meteredCall, replyTurn, type Stop } from "./metered-call";
import { buildPrompt, sentImages } from "./model/build-prompt";
import { LEAST_USEFUL_OUTPUT } from "./model/learn-from-fault";
import { openModel, outputLimit, windowOf } from "./model/open-model";
import type { Session } from "./session";
import type { AgentTask } from "./task";
import { openToolbox } from "./toolbox";

/** Replies whose reasoning a server has refused go back as another model's do: without it, and unsigned. */
function withoutRefusedReasoning(turns: readonly Turn[], isRefusedNow: boolean): Turn[] {
  const end = isRefusedNow ? turns.length : turns.findLastIndex((turn) => "dropsEarlierReasoning" in turn);
  return turns.map((turn, index) => (turn.kind === "reply" && index < end ? { ...turn, model: undefined } : turn));
}

/** Adds one reply to the journal, compacting first if need be, or says why the work must stop. */
async function nextReply(
  caller: ModelCaller,
  { tools, task }: { tools: DescribedTool[]; task: AgentTask<unknown> },
): Promise<AgentOutcome<never> | null> {
  const { session, journal, model } = caller;
  const size = (): number => contextSize(journal.turns, session.promptId, tools);
  const shown = (): Image[] => sentImages(liveTurns(journal.turns, session.promptId), model);
  let dropsEarlierReasoning = false;
  const ask = (): Promise<Stop | null> => {
    const inputTokens = size();
    const sent = shown();
    const unsent = noteUnsent(journal.turns, (image) => sent.includes(image));
    return meteredCall(caller, {
      prompt: buildPrompt(withoutRefusedReasoning(journal.turns, dropsEarlierReasoning), session.promptId, model),
      tools,
      endings: task.endings.map(({ name }) => name),
      takesAnswer: task.answer !== undefined,
      inputTokens,
      maxOutputTokens: Math.min(outputLimit(model), Math.max(windowOf(model) - inputTokens, LEAST_USEFUL_OUTPUT)),
      onText: (delta) => session.host.onText(delta),
      toTurn: (reply) => ({
        ...replyTurn(reply, model.access.id, journal.turns),
        ...unsent,
        ...(dropsEarlierReasoning && { dropsEarlierReasoning }),
      }),
    });
  };
  /** The summary's own request may be the first to show the real window. */
  const compactTo = async (most: number): ReturnType<typeof compact> => {
    const window = Math.min(windowOf(model), most);
    const stop = await compact(caller, window);
    const hasLearned = stop !== "nothing-to-drop" && stop?.kind === "overflow" && windowOf(model) < window;
    return hasLearned ? compact(caller, windowOf(model)) : stop;
  };

  const compacted = mustCompact(caller, size()) ? await compactTo(Infinity) : null;
  let stop = compacted === null || compacted === "nothing-to-drop" ? await ask() : compacted;
  if (stop?.kind === "overflow") {
    // The real window is smaller than this request, whatever the table says.
    const again = await compactTo(Math.min(windowOf(model), size()) * 0.75);
    if (again !== "nothing-to-drop") stop = again ?? (await ask());
  }
  if (stop?.mayBeOverReasoning && journal.turns.some(({ kind }) => kind === "reply")) {
    dropsEarlierReasoning = true;
    stop = await ask();
  }
  // After an overflow, the images are all that is left to drop.
  const images = stop?.mayBeOverImages || stop?.kind === "overflow" ? shown() : [];
  for (const image of images) model.refusedImages.add(image);
  if (images.length > 0) stop = await ask();
  return stop?.kind === "overflow" ? { kind: "refused", reason: stop.reason } : stop;
}

/** The built-in harness. It keeps nothing but the journal, so any worker can carry on from the record. */
export async function runLoop<Ending>(session: Session, task: AgentTask<Ending>): Promise<AgentOutcome<Ending>> {
  const journal = new Journal(session.host);
  const toolbox = openToolbox({ session, task, journal });
  const [model] = await Promise.all([openModel(session.model), journal.begin(session, task)]);
  for (;;) {
    // One at a time, so that calls on one file never race.
    for (const call of unansweredCalls(journal.turns)) {
      session.signal.throwIfAborted();
      await toolbox.carryOut(call);
    }
    await journal.addMessages("outcome" in judgeProgress(journal.turns, session, task));
    const progress = judgeProgress(journal.turns, session, task);
    if ("outcome" in progress) return progress.outcome;
    if (progress.reminder) await journal.prompt(progress.reminder.id, progress.reminder.text);
    const stop = await nextReply({ session, role: task.role, journal, model }, { tools: toolbox.tools, task });
    if (stop) return stop;
  }
}
