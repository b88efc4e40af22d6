import { MISSING, type Report, type ReportedTest } from "@/server/core/gates/reports/report";
import { readObject } from "../read-config";
import { nameOf } from "./read-cargo";

const STATUSES = new Map(Object.entries({ ok: "passed", failed: "failed", ignored: "skipped" } as const));

function isEvent(line: string): boolean {
  return /^\{"type":"(suite|test)"/.test(line);
}

/** nextest's `libtest-json`: a line when each test starts, and one when it ends. Names are those of `cargo test`. */
export function readNextest(text: string): Report {
  const events = text
    .split("\n")
    .filter(isEvent)
    .map((line) => readObject(line));
  if (events.length === 0) return MISSING;
  const unfinished = new Set<string>();
  const tests: ReportedTest[] = [];
  for (const { event, name, stdout } of events.filter(({ type }) => type === "test")) {
    // A test that was tried again has the number of its last try at the end.
    const id = String(name).replace(/#\d+$/, "");
    const status = STATUSES.get(String(event));
    if (event === "started") unfinished.add(id);
    if (!status) continue;
    unfinished.delete(id);
    const detail = status === "failed" && typeof stdout === "string" && { detail: stdout };
    tests.push({ name: nameOf(id.slice(id.indexOf("$") + 1)), status, ...detail });
  }
  const [lost] = unfinished;
  return { tests, problem: lost ? `is cut short: ${lost} has no result` : null };
}

/** nextest says the same in words on standard error. */
export function withoutEvents(text: string): string {
  return text
    .split("\n")
    .filter((line) => !isEvent(line))
    .join("\n");
}
