import { redactText, settledLength } from "@/server/core/secrets/redact-text";
import type { CheckEvent } from "./check-repository";
import { checkPrinter } from "./describe-check";

const MAX_HELD = 50_000;

/** A `checkPrinter` that shows no secret. Output is redacted before its lines get their labels, which would part one. */
export function redactingPrinter(write: (text: string) => void, secrets: string[]): (event: CheckEvent) => void {
  const print = checkPrinter((text) => write(redactText(text, secrets)));
  const held = new Map<string | null, string>();
  const pass = (gate: string | null, text: string, length: number): void => {
    held.set(gate, text.slice(length));
    print({ type: "output", gate, text: redactText(text.slice(0, length), secrets) });
  };
  return (event) => {
    if (event.type === "output") {
      const text = (held.get(event.gate) ?? "") + event.text;
      return pass(event.gate, text, text.length > MAX_HELD ? text.length : settledLength(text, secrets));
    }
    if (event.type === "result")
      for (const [gate, text] of held) if (gate === null || gate === event.result.gate) pass(gate, text, text.length);
    print(event);
  };
}
