import type { Card, ChatEventData } from "./chat";

export function cardTitle({ kind, name, number }: Card): string {
  if (kind === "run") return `Run ${name}, version ${number}`;
  return number === 0 ? `Create the agent ${name}` : `Change ${name}, now at version ${number}`;
}

/** All that an approval covers, besides the card's text. */
export function cardFacts(card: Card): [label: string, value: string][] {
  if (card.kind === "save") return card.projects.length > 0 ? [["Takes effect in", card.projects.join(", ")]] : [];
  return [
    ["Model", card.model],
    ["Tools", card.tools.join(", ") || "none"],
    ["Sandbox", `empty, with no network${card.image ? `, in the image ${card.image}` : ""}`],
    ["Time limit", card.timeoutMs % 60_000 ? `${card.timeoutMs / 1_000} s` : `${card.timeoutMs / 60_000} min`],
  ];
}

export function describeDecision({ decision, action, name, number }: ChatEventData["chat.decided"]): string {
  const untouched = `${name} was not ${action === "save" ? "saved" : "run"}`;
  if (decision === "declined") return `Declined: ${untouched}.`;
  if (decision === "stale")
    return `${untouched}, because it, or where it works, has changed since the card was made. Ask the builder for a new card.`;
  return action === "save" ? `Saved ${name} as version ${number}.` : `Running ${name}, version ${number}.`;
}
