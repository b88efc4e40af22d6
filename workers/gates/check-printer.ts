import { redactText, settledLength } from "@/server/core/secrets/redact-text";

const MAX_LINE = 10_000;
const MAX_HELD = 50_000;

/** `gate` is null for set-up. */
interface CheckPrinter {
  line(text: string): void;
  output(gate: string | null, text: string): void;
  /** Prints what is left of a gate's output. */
  end(gate: string): void;
}

/**
 * Gates run side by side, so each whole line gets its gate's name. Output is redacted before that, since a label would
 * part a secret of several lines.
 */
export function checkPrinter(write: (text: string) => void, secrets: string[]): CheckPrinter {
  /** Output that may be the start of a secret, and redacted output that lacks the end of its line. */
  const held = new Map<string | null, string>();
  const unfinished = new Map<string | null, string>();
  const line = (text: string): void => write(redactText(`${text}\n`, secrets));

  function release(gate: string | null, text: string, length = text.length): void {
    held.set(gate, text.slice(length));
    const lines = ((unfinished.get(gate) ?? "") + redactText(text.slice(0, length), secrets)).split("\n");
    unfinished.set(gate, (lines.at(-1) as string).length > MAX_LINE ? "" : (lines.pop() as string));
    if (lines.length > 0) line(lines.map((each) => `[${gate ?? "setup"}] ${each}`).join("\n"));
  }

  return {
    line,
    output(gate, added) {
      const text = (held.get(gate) ?? "") + added;
      release(gate, text, text.length > MAX_HELD ? text.length : settledLength(text, secrets));
    },
    end(gate) {
      for (const each of [null, gate]) release(each, held.get(each) ?? "");
      if (unfinished.get(gate)) line(`[${gate}] ${unfinished.get(gate)}`);
    },
  };
}
