import { type Turn, textOf } from "@/server/core/agents/turn";
import { shorten } from "@/server/core/text/format";
import { type Card, type CardDecision, type Chat, type ChatEvent, isBuilderThread } from "./chat";
import { describeDecision } from "./describe";

const MAX_TOOL_TEXT = 2_000;

type Content =
  | { kind: "message" | "notice" | "problem"; text: string }
  | { kind: "reply"; speaker: string; text: string }
  /** A tool's call or result, in the run of an agent. */
  | { kind: "call" | "result"; text: string }
  | { kind: "card"; card: Card }
  | { kind: "decision"; card: number; decision: CardDecision; text: string };

/** One thing that a person sees in a conversation. `index` counts from 0. */
export type ChatEntry = Content & { index: number };

interface ChatStanding {
  card: Card | null;
  /** Null while it is the person's turn. `call` names the model call under way, and `delay` says why there is none. */
  busy: { speaker: string; call: string | null; delay: string | null } | null;
}

/** `text` continues the reply that `standing.busy.call` is making, until an entry holds that reply whole. */
export interface ChatUpdate {
  entries: ChatEntry[];
  standing: ChatStanding;
  text: string;
}

function speakerOf({ step }: Chat): string {
  return step?.kind === "run" ? step.card.name : "builder";
}

export function standingOf(chat: Chat): ChatStanding {
  const { card, step } = chat;
  const [work] = Object.values(chat.work);
  const call = Object.keys(chat.meter.reservations)[0] ?? null;
  const delay = (!work?.lease && work?.delay?.reason) || null;
  return { card, busy: step && { speaker: speakerOf(chat), call, delay } };
}

function describeCall(tool: string, input: unknown): string {
  const { command, pattern, path } = (input ?? {}) as Record<string, unknown>;
  const parts = [tool, command ?? pattern ?? path].filter((part) => typeof part === "string");
  return shorten(parts.join(": "), MAX_TOOL_TEXT);
}

function contentOfTurn(turn: Turn, speaker: string, isBuilder: boolean): Content[] {
  if (turn.kind === "result") {
    if (!isBuilder) return [{ kind: "result", text: shorten(turn.output.trimEnd(), MAX_TOOL_TEXT) }];
    return turn.isError && turn.tool === "submit_agent"
      ? [{ kind: "notice", text: "A draft was not valid, and went back to the builder." }]
      : [];
  }
  if (turn.kind !== "reply") return [];
  const text = textOf(turn);
  const calls = turn.parts.flatMap((part): Content[] =>
    part.type === "call" && !isBuilder ? [{ kind: "call", text: describeCall(part.tool, part.input) }] : [],
  );
  return text.trim() ? [{ kind: "reply", speaker, text }, ...calls] : calls;
}

/** What an event adds to the view. `chat` is the conversation just after it. */
export function contentOf({ type, data }: ChatEvent, chat: Chat): Content[] {
  switch (type) {
    case "turn":
      return contentOfTurn(data.turn, speakerOf(chat), isBuilderThread(data.thread));
    case "chat.said":
      return [{ kind: "message", text: data.text }];
    case "chat.replied":
      return chat.card ? [{ kind: "card", card: chat.card }] : [];
    case "chat.decided":
      return [{ kind: "decision", card: data.card, decision: data.decision, text: describeDecision(data) }];
    case "chat.ran":
      return "problem" in data ? [{ kind: "problem", text: data.problem }] : [];
    case "chat.stopped":
      return [data.problem ? { kind: "problem", text: data.problem } : { kind: "notice", text: "Stopped." }];
    case "chat.reset":
      return [{ kind: "notice", text: "The context was reset: the builder has forgotten what came before." }];
    default:
      return [];
  }
}
