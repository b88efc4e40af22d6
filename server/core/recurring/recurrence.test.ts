import fc from "fast-check";
import { expect, test } from "vitest";
import { assertProperty } from "@/e2e/support/assert-property";
import { decideDue, evolveRecurrence } from "./recurrence";
import { describeTiming, nextTime, parseTiming } from "./timing";

const NOW = Date.parse("2027-03-10T09:15:00Z");
const HOUR = 3_600_000;
const parse = (schedule, timeZone = "UTC") => parseTiming({ schedule, timeZone }, NOW);

function times(timing, from, count) {
  const found = [Date.parse(from)];
  while (found.length <= count) found.push(nextTime(timing, found.at(-1)));
  return found.slice(1).map((at) => new Date(at).toISOString().slice(5, 16));
}

test("a schedule is a preset or a cron expression, however it is spaced or cased", () => {
  expect(parse(" Weekly\r\n", "europe/berlin")).toEqual({ cron: "0 9 * * 1", timeZone: "Europe/Berlin" });
  expect(parse("30  7\t* * mon").cron).toBe("30 7 * * mon");
  expect(times(parse("@daily"), "2027-03-10T09:00Z", 1)).toEqual(["03-11T00:00"]);
  expect(describeTiming(parse("daily"))).toBe("Every day at 09:00 (UTC)");
  expect(describeTiming(parse("30 7 * * FRI"))).toMatch(/07:30.*Friday/);
});

test.each([
  ["", /not a schedule/],
  ["often", /not a schedule/],
  ["constructor", /not a schedule/],
  ["@reboot", /not a schedule/],
  ["61 9 * * *", /not a schedule.*minute/],
  ["0 0 9 * * *", /five cron fields/],
  ["2030-01-01T09:00:00", /not a schedule/],
  ["0 9 30 2 *", /never comes/],
  ["* * * * *", /more than once in an hour/],
  ["0,30 9 1 1 *", /more than once in an hour/],
  ["10,20 9 * * *", /more than once in an hour/],
])("the schedule %j is refused", (schedule, message) => {
  expect(() => parse(schedule)).toThrow(message);
});

test.each(["", "Berlin"])("the time zone %j is refused", (zone) => {
  expect(() => parse("daily", zone)).toThrow(/not a time zone/);
});

test("an abbreviation is refused, as BST would mean Dhaka; a zone keeps the name that it was given", () => {
  for (const zone of ["BST", "est"]) expect(() => parse("daily", zone)).toThrow(/abbreviation/);
  const kept = ["UTC", "Asia/Kolkata", "Europe/Kyiv"];
  expect(kept.map((zone) => parse("daily", zone).timeZone)).toEqual(kept);
});

test("a time of day comes once on the days that the clocks change", () => {
  const timing = parse("30 2 * * *", "Europe/Berlin");
  expect(times(timing, "2027-03-27T00:00Z", 3)).toEqual(["03-27T01:30", "03-28T01:00", "03-29T00:30"]);
  expect(times(timing, "2027-10-30T00:00Z", 3)).toEqual(["10-30T00:30", "10-31T00:30", "11-01T01:30"]);
});

test("however long the gaps between looks, a look that finds it due starts one run, and a second look none", () => {
  const gaps = fc.array(fc.integer({ min: 0, max: 30 * HOUR }), { maxLength: 8 });
  const property = fc.property(gaps, (waits) => {
    const timing = parse("hourly");
    const data = { id: "r", projectId: "p", title: "", brief: "", ...timing, nextAt: nextTime(timing, NOW), by: {} };
    let recurrence = evolveRecurrence(null, { type: "recurrence.added", data });
    let now = NOW;
    const look = () => decideDue(recurrence, { now, barred: null, lastIsUnfinished: false, newRunId: `${now}` });
    for (const wait of waits) {
      const hasPassedAnHour = Math.floor((now + wait) / HOUR) > Math.floor(now / HOUR);
      now += wait;
      const event = look();
      expect(event?.type).toBe(hasPassedAnHour ? "recurrence.due" : undefined);
      if (!event) continue;
      recurrence = evolveRecurrence(recurrence, event);
      expect(look()).toBeNull();
      recurrence = evolveRecurrence(recurrence, { type: "recurrence.filed", data: event.data });
      expect(look()).toBeNull();
    }
  });
  assertProperty(property, { numRuns: 50 });
});
