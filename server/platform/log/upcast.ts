import { isChatId } from "@/server/core/chat/chat";
import { MillwrightError } from "@/server/core/errors";
import { runLimit } from "@/server/core/run/budgets";
import type { RunEventData } from "@/server/core/run/events";
import type { Survey } from "@/server/core/run/plan/state";
import { isScribeJobId, type ScribeOrder } from "@/server/core/scribe/scribe-job";
import { type AnyEvent, EVENT_VERSION } from "@/server/core/work/decider";
import { runStream } from "./streams";

type Versioned = AnyEvent & { version: number };
type OldFiling = RunEventData["run.filed"] & { aside: Pick<ScribeOrder, "runId" | "topic"> };

/** In versions 1 and 2, chats and scribe jobs were logged as runs. These are the events that were not a run's. */
const NOT_OF_A_RUN = /^(chat|work|model|budget|text)\.|^turn$/;

const FIRST_DEFAULT_RUN_USD = 50;

function renameField(data: object, from: string, to: string): object {
  return Object.fromEntries(Object.entries(data).map(([name, value]) => [name === from ? to : name, value]));
}

/** A survey of version 1 does not say who chose the run's dollars, so any limit but its default counts as chosen. */
function upcastSurvey(old: Survey): Survey {
  return { ...old, declaresRunUsd: old.declaresRunUsd ?? old.settings.limits.runUsd !== FIRST_DEFAULT_RUN_USD };
}

function upcastChatEvent(old: AnyEvent): AnyEvent | null {
  if (old.type !== "run.filed") return NOT_OF_A_RUN.test(old.type) ? old : null;
  const { id, by } = old.data as OldFiling;
  return { type: "chat.started", data: { id, by } };
}

/** The filing and the survey that always follows it make one event now. */
function upcastScribeEvent(old: AnyEvent, next?: AnyEvent): AnyEvent | null {
  if (old.type === "aside.ended") return { type: "scribe.ended", data: old.data };
  if (old.type !== "run.filed" || !next) return NOT_OF_A_RUN.test(old.type) ? old : null;
  const { id, projectId, policy, aside } = old.data as OldFiling;
  const survey = upcastSurvey(next.data as Survey);
  const { settings, base, governance } = survey;
  const limit = runLimit({ policy, survey, signed: null });
  const data: ScribeOrder = { id, projectId, ...aside, policy, settings, base, governance, limit };
  return { type: "scribe.sent", data };
}

function upcastOtherEvent({ type, data }: AnyEvent): AnyEvent {
  switch (type) {
    case "run.surveyed":
      return { type, data: upcastSurvey(data as Survey) };
    case "plan.proposed":
      return { type, data: { ...data, onlyFillsGaps: true } };
    case "attempt.started":
    case "attempt.carried":
      return { type, data: renameField(data, "footing", "attemptBase") };
    case "attempt.offered":
      return { type: "attempt.contract-passed", data };
    case "attended.offered":
      return { type: "attended.opened", data };
    case "agents.cast":
      return { type: "agents.assigned", data: renameField(data, "casting", "assignments") };
    default:
      return { type, data };
  }
}

function refuseNewer({ type, version }: Versioned): never {
  throw new MillwrightError(
    "conflict",
    `The log has a "${type}" event of version ${version}, from a newer release of Millwright; this one reads up to ` +
      `version ${EVENT_VERSION}. Upgrade every web app, worker and command line of the instance.`,
  );
}

/**
 * The one step between a stored stream and its readers: it gives the events in today's form, and leaves out those
 * that mean nothing now. Each keeps its stored version, so that a fold can fill in what needs the state before it.
 */
export function upcastStored<Stored extends Versioned>(stream: string, events: Stored[]): Stored[] {
  const [, id = ""] = stream.split(runStream(""));
  const upcast = isChatId(id) ? upcastChatEvent : isScribeJobId(id) ? upcastScribeEvent : upcastOtherEvent;
  return events.flatMap((stored, index) => {
    if (stored.version === EVENT_VERSION) return [stored];
    if (stored.version > EVENT_VERSION) refuseNewer(stored);
    const current = upcast(stored, events[index + 1]);
    return current ? [{ ...stored, ...current }] : [];
  });
}
