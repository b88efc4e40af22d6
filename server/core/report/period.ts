import { MillwrightError } from "../errors";

export const DAY_MS = 86_400_000;
export const MAX_DAYS = 366;
const DEFAULT_DAYS = 7;

/** Whole days in UTC, as YYYY-MM-DD, with both ends included. */
export interface ReportPeriod {
  from: string;
  to: string;
}

export function dayOf(at: number): string {
  return new Date(at).toISOString().slice(0, 10);
}

function parseDay(day: string): number {
  const at = /^[2-9]\d{3}-\d\d-\d\d$/.test(day) ? Date.parse(day) : Number.NaN;
  if (Number.isNaN(at) || dayOf(at) !== day)
    throw new MillwrightError("invalid", `"${day}" is not a day. Write it as YYYY-MM-DD.`);
  return at;
}

/** Without `to` it ends today, and without `from` it lasts `days`. */
export function parsePeriod(given: Partial<ReportPeriod> & { days?: number }, now: number): ReportPeriod {
  const to = parseDay(given.to ?? dayOf(now));
  const from = given.from === undefined ? to - ((given.days ?? DEFAULT_DAYS) - 1) * DAY_MS : parseDay(given.from);
  if (from > to) throw new MillwrightError("invalid", "The period ends before it begins. Give an earlier first day.");
  if (to - from >= MAX_DAYS * DAY_MS)
    throw new MillwrightError("invalid", `A report covers at most ${MAX_DAYS} days. Give a shorter period.`);
  return { from: dayOf(from), to: dayOf(to) };
}
