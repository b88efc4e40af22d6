import { Cron } from "croner";
import { MillwrightError, messageOf } from "../errors";
import { PRESETS } from "./presets";

export interface Timing {
  cron: string;
  timeZone: string;
}

const MIN_INTERVAL_MS = 3_600_000;
const FIX = `Give one of ${Object.keys(PRESETS).join(", ")}, or five cron fields, such as "30 7 * * MON".`;

function cronOf({ cron, timeZone }: Timing): Cron {
  // With this rule, "0 2,14 * * *" keeps to twice a day when the clocks change.
  return new Cron(cron, { timezone: timeZone, mode: "5-part", fixedTimeRule: "no-wildcard" });
}

function parseTimeZone(given: string): string {
  const timeZone = given.trim();
  const refuse = (cause: string): MillwrightError =>
    new MillwrightError("invalid", `"${timeZone}" ${cause}. Give one such as Europe/Berlin or UTC.`);
  // Intl takes BST for Dhaka, and EST for Panama.
  if (/^(?!UTC|GMT)[a-z]{3}$/i.test(timeZone)) throw refuse("is an abbreviation, not a time zone");
  try {
    const resolved = new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone;
    // It also brings back old names, such as Calcutta, so only its letter case is taken.
    return resolved.toLowerCase() === timeZone.toLowerCase() ? resolved : timeZone;
  } catch {
    throw refuse("is not a time zone");
  }
}

/** `schedule` is a preset's name or a cron expression. */
export function parseTiming(given: { schedule: string; timeZone: string }, now: number): Timing {
  const schedule = given.schedule.trim().replace(/\s+/g, " ");
  const cron = PRESETS[schedule.toLowerCase()]?.cron ?? schedule;
  const refuse = (cause: string): MillwrightError => new MillwrightError("invalid", `"${schedule}" ${cause}`);
  if (!/^(@\w+|[^ :]+( [^ :]+){4})$/.test(cron)) throw refuse(`is not a schedule. ${FIX}`);
  let times: number[];
  try {
    // Only the minute field can put two times within an hour, and three times in a row show that.
    times = cronOf({ cron, timeZone: "UTC" }).nextRuns(3, new Date(now)).map(Number);
  } catch (error) {
    throw refuse(`is not a schedule (${messageOf(error).replace(/^CronPattern: |\.$/g, "")}). ${FIX}`);
  }
  if (times.length === 0) throw refuse("never comes. Check its day and month.");
  if (times.some((time, index) => time - (times[index - 1] ?? 0) < MIN_INTERVAL_MS))
    throw refuse("comes more than once in an hour. Give a single minute in its first field.");
  return { cron, timeZone: parseTimeZone(given.timeZone) };
}

/** The first time later than `after`. */
export function nextTime(timing: Timing, after: number): number | null {
  return cronOf(timing).nextRun(new Date(after))?.getTime() ?? null;
}

export function describeTiming(timing: Timing): string {
  const preset = Object.values(PRESETS).find(({ cron }) => cron === timing.cron);
  return `${preset?.label ?? cronOf(timing).describe()?.replace(/\.$/, "")} (${timing.timeZone})`;
}
