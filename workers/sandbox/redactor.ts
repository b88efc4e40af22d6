import { escapePattern } from "@/server/core/escape-pattern";

const MARK = "[redacted]";

interface Redactor {
  /** Holds back an ending that may be the start of a secret. */
  write(text: string): string;
  end(): string;
}

/** Replaces secrets in text that arrives in pieces. */
export function createRedactor(values: string[]): Redactor {
  const secrets = values.filter(Boolean).sort((a, b) => b.length - a.length);
  if (secrets.length === 0) return { write: (text) => text, end: () => "" };
  const pattern = new RegExp(secrets.map(escapePattern).join("|"), "g");
  let held = "";
  return {
    write(piece) {
      const text = held + piece;
      let cut = undecidedFrom(text, 0, secrets);
      for (const match of text.matchAll(pattern)) {
        const end = match.index + match[0].length;
        if (match.index < cut && end > cut) cut = undecidedFrom(text, end, secrets);
      }
      held = text.slice(cut);
      return text.slice(0, cut).replace(pattern, MARK);
    },
    end: () => held.replace(pattern, MARK),
  };
}

function undecidedFrom(text: string, earliest: number, longestFirst: string[]): number {
  for (let start = Math.max(earliest, text.length - (longestFirst[0]?.length ?? 0)); start < text.length; start++) {
    const ending = text.slice(start);
    if (longestFirst.some((secret) => secret.length > ending.length && secret.startsWith(ending))) return start;
  }
  return text.length;
}
