const UNIT_MS: Record<string, number> = { ms: 1, s: 1_000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const DAY_MS = 86_400_000;

/** `6m0s`, `20ms`, `2 hours 5 minutes`. */
function durationMs(text: string): number {
  const amounts = [...text.matchAll(/(\d+(?:\.\d+)?) ?(ms|millis|[smhd])/g)];
  const total = amounts.reduce((sum, [, amount, unit]) => sum + Number(amount) * (UNIT_MS[unit ?? ""] ?? 1), 0);
  return amounts.length > 0 ? total : Number.NaN;
}

/** The next time that the zone's clocks show this hour and minute. */
function nextClockTime([, hour, minute = "0", half, timeZone = "UTC"]: RegExpExecArray, now: number): number {
  try {
    const clock = new Date(now).toLocaleTimeString("en-GB", { timeZone, hourCycle: "h23" });
    const [hours = 0, minutes = 0, seconds = 0] = clock.split(":").map(Number);
    const wanted = (Number(hour) % 12) + (half?.toLowerCase() === "pm" ? 12 : 0);
    const wait = (((wanted - hours) * 60 + Number(minute) - minutes) * 60 - seconds) * 1_000;
    return now + ((wait + DAY_MS) % DAY_MS);
  } catch {
    return Number.NaN;
  }
}

function fromHeaders(headers: Record<string, string>, now: number): number[] {
  const after = headers["retry-after"] ?? "";
  // Each kind of limit has its own reset; only those that are used up matter.
  const spent = Object.entries(headers).flatMap(([name, value]) => {
    if (!/ratelimit.*reset/.test(name) || Number(headers[name.replace("reset", "remaining")] ?? 0) > 0) return [];
    if (/^\d{10,13}$/.test(value)) return Number(value.padEnd(13, "0"));
    if (/^\d+$/.test(value)) return now + Number(value) * 1_000;
    return /^\d{4}-/.test(value) ? Date.parse(value) : now + durationMs(value);
  });
  return [
    now + Number.parseFloat(headers["retry-after-ms"] ?? ""),
    /^[\d.]+$/.test(after) ? now + Number(after) * 1_000 : Date.parse(after),
    Math.max(...spent.filter(Number.isFinite)),
  ];
}

function fromText(text: string, now: number): number[] {
  const epoch = /\|(\d{10})\b/.exec(text);
  const date = /(\d{4}-\d\d-\d\d)(?:T| at | )(\d\d:\d\d(?::\d\d)?)(?:\.\d+)?([+-]\d\d:\d\d)?/.exec(text);
  const wait = /(?:(?:try again|retry|resets?) (?:in|after) |"retryDelay": ?")((?:\d[\d.]* ?[a-z]+,? ?){1,4})/i.exec(
    text,
  );
  const clock = /(?:resets?|try again)(?: at)? (\d\d?)(?::(\d\d))? ?([ap]m)(?: \(([\w/+-]+)\))?/i.exec(text);
  return [
    Number(epoch?.[1]) * 1_000,
    date ? Date.parse(`${date[1]}T${date[2]}${date[3] ?? "Z"}`) : Number.NaN,
    now + durationMs(wait?.[1]?.toLowerCase() ?? ""),
    clock ? nextClockTime(clock, now) : Number.NaN,
  ];
}

/** When a provider says that its limit ends, if it says so. */
export function resetTime(options: { headers?: Record<string, string>; text: string; now: number }): number | null {
  const { headers = {}, text, now } = options;
  const time = [...fromHeaders(headers, now), ...fromText(text.slice(0, 6_000), now)].find(Number.isFinite);
  return time === undefined ? null : Math.min(Math.max(Math.ceil(time), now + 100), now + 32 * DAY_MS);
}
