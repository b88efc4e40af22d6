import type { Recurrence } from "./recurrence";

// The page and the command say the same thing in the same words.

export function formatInZone(at: number, timeZone: string): string {
  const day = { weekday: "short", day: "numeric", month: "short", year: "numeric" } as const;
  return new Date(at).toLocaleString("en-GB", { ...day, hour: "2-digit", minute: "2-digit", timeZone });
}

export function describeSkips({ skipped, timeZone }: Pick<Recurrence, "skipped" | "timeZone">): string | null {
  if (!skipped) return null;
  const times = skipped.count === 1 ? "on" : `${skipped.count} times, last on`;
  return `Skipped ${times} ${formatInZone(skipped.dueAt, timeZone)}, as the last run was unfinished.`;
}
