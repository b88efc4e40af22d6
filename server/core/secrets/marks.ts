/** Stands for text that cannot be brought back. */
export const REDACTED = "[redacted]";
/** The log's marks. Those for a known secret start with `s`; the rest stand for what looks like a credential. */
export const LOG_MARK = /\[redacted:([s0-9a-f][0-9a-f]{11})\]/g;
/** The marks that agents see. The log cannot undo them, so no agent can have a secret put in by naming its mark. */
export const AGENT_MARK = /\[redacted:(m[0-9a-f]{11})\]/g;

export function markOf(id: string): string {
  return `[redacted:${id}]`;
}

export function markIdsIn(value: unknown, mark: RegExp): string[] {
  return [...new Set(Array.from(JSON.stringify(value ?? null).matchAll(mark), ([, id]) => id as string))];
}
