import { MISSING, type Report, type ReportedTest, wholeName } from "@/server/core/gates/reports/report";

interface GoEvent {
  Action: string;
  Package?: string;
  Test?: string;
  Output?: string;
  ImportPath?: string;
  FailedBuild?: string;
}

const STATUS: Record<string, ReportedTest["status"]> = { pass: "passed", fail: "failed", skip: "skipped" };

function readEvent(line: string): GoEvent | null {
  if (!/^\{"(Time|Action|ImportPath)":/.test(line)) return null;
  try {
    return JSON.parse(line);
  } catch {
    return null;
  }
}

/** Turns the lines of `go test -json` back into what `go test` prints, and leaves other lines alone. */
export function goJsonToText(text: string): string {
  return text.replace(/^\{.*\n/gm, (line) => {
    const event = readEvent(line);
    return event ? String(event.Output ?? "") : line;
  });
}

export function readGoJson(text: string): Report {
  const events = text.split("\n").flatMap((line) => readEvent(line) ?? []);
  if (events.length === 0) return MISSING;
  const tests: ReportedTest[] = [];
  const output = new Map<string, string>();
  const running = new Map<string, Set<string>>();
  const withFailure = new Set<string>();
  for (const { Action, Package, Test, Output, ImportPath, FailedBuild } of events) {
    const keyOf = (test = ""): string => `${Package ?? ImportPath} ${test}`;
    if (Output) output.set(keyOf(Test), (output.get(keyOf(Test)) ?? "") + Output);
    if (!Package) continue;
    const unfinished = running.get(Package) ?? new Set();
    running.set(Package, unfinished);
    const end = (name: string, status: ReportedTest["status"], key = keyOf(name)): void => {
      unfinished.delete(name);
      if (status === "failed") withFailure.add(Package);
      tests.push({ name, status, ...(status === "failed" && { detail: output.get(key) ?? "" }) });
    };
    const status = STATUS[Action];
    if (Test && Action === "run" && !Test.startsWith("Benchmark")) unfinished.add(Test);
    if (!status) continue;
    if (Test) {
      end(Test, status);
      continue;
    }
    for (const name of unfinished) end(name, "failed");
    if (status === "failed" && !withFailure.has(Package)) {
      end(wholeName("package", Package), "failed", FailedBuild ? `${FailedBuild} ` : keyOf());
    }
    running.delete(Package);
  }
  const [cut] = running.keys();
  return { tests, problem: cut ? `is cut short in ${cut}` : null };
}
