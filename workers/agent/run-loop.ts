import type { DescribedTool, Image } from "@/server/core/agents/turn";
import type { AgentOutcome } from "./agent-host";
import { compact } from "./compact";
import { contextSize } from "./context-size";
import { liveTurns, unansweredCalls } from "./conversation";
import { noteUnsent } from "./images/refused-images";
import { Journal } from "./journal";
import { judgeProgress } from "./judge-progress";
import { type ModelCaller, meteredCall, replyTurn, type Stop } from "./metered-call";
import { buildPrompt, sentImages } from "./model/build-prompt";
import { openModel, outputLimit, windowOf } from "./model/open-model";
import type { Session } from "./session";
import type { AgentTask } from "./task";
import { openToolbox } from "./toolbox";

const HEADROOM_TOKENS = 16_000;

/** Adds one reply to the journal, compacting first if need be, or says why the work must stop. */
async function nextReply(caller: ModelCaller, tools: DescribedTool[]): Promise<AgentOutcome<never> | null> {
  const { session, journal, model } = caller;
  const size = (): number => contextSize(journal.turns, session.promptId, tools);
  const shown = (): Image[] => sentImages(liveTurns(journal.turns, session.promptId), model);
  const ask = (): Promise<Stop | null> => {
    const inputTokens = size();
    const sent = shown();
    const unsent = noteUnsent(journal.turns, (image) => sent.includes(image));
    return meteredCall(caller, {
      prompt: buildPrompt(journal.turns, session.promptId, model),
      tools,
      inputTokens,
      maxOutputTokens: Math.min(outputLimit(model), Math.max(windowOf(model) - inputTokens, 1_024)),
      onText: (delta) => session.host.onText(delta),
      toTurn: (reply) => ({ ...replyTurn(reply, model.access.id, journal.turns), ...unsent }),
    });
  };

  const isFull = size() > windowOf(model) - Math.min(HEADROOM_TOKENS, windowOf(model) / 4);
  const compacted = isFull ? await compact(caller, windowOf(model)) : null;
  let stop = compacted === null || compacted === "nothing-to-drop" ? await ask() : compacted;
  if (stop?.kind === "overflow") {
    // The real window is smaller than this request, whatever the table says.
    const again = await compact(caller, Math.min(windowOf(model), size()) * 0.75);
    if (again !== "nothing-to-drop") stop = again ?? (await ask());
  }
  // After an overflow, the images are all that is left to drop.
  const images = stop?.mayBeOverImages || stop?.kind === "overflow" ? shown() : [];
  for (const image of images) model.refusedImages.add(image);
  if (images.length > 0) stop = await ask();
  if (stop?.kind !== "overflow") return stop;
  return {
    kind: "refused",
    reason: `${stop.reason} Choose a model with a larger context, or start its server with one.`,
  };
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
    const stop = await nextReply({ session, role: task.role, journal, model }, toolbox.tools);
    if (stop) return stop;
  }
}
