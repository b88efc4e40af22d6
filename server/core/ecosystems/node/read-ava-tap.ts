import { joinName, MISSING, type Report, type ReportedTest, wholeName } from "@/server/core/gates/reports/report";

const POINT = /^(not )?ok \d+ - (.*?)( # (?:SKIP|TODO))?\r?$((?:\n {2}.*|\n(?=\r?\n {2})\r?)*)/gm;
const FILE_FAILURE =
  /^(?:No tests found in (.+?)(?:, make sure .*)?|(.+) exited (?:with a non-zero exit code|due to).*)$/;

/** AVA's TAP counts tests in its plan, but gives points to a file's errors too. */
export function readAvaTap(text: string): Report {
  const started = text.match(/^TAP version \d+/gm)?.length ?? 0;
  if (started === 0) return MISSING;
  const tests: ReportedTest[] = [];
  for (const [detail, failed, title = "", excused] of text.matchAll(POINT)) {
    const [, empty, file = empty] = (failed && FILE_FAILURE.exec(title)) || [];
    if (file) {
      // The error that ended the file comes just before, and is no test.
      const last = tests.at(-1)?.detail ?? "";
      const cause = /^ {4}name: (?!AssertionError)/m.test(last) && !tests.at(-1)?.file ? tests.pop() : undefined;
      tests.push({ name: wholeName("file", file), status: "failed", file, detail: cause?.detail ?? detail });
      continue;
    }
    // A title starts with as much of its file's path as tells it from the other files of that run.
    const name = joinName(title.split(" › ").slice(-1));
    tests.push(
      failed && !excused ? { name, status: "failed", detail } : { name, status: excused ? "skipped" : "passed" },
    );
  }
  const ended = text.match(/^1\.\.\d+/gm)?.length ?? 0;
  return { tests, problem: ended < started ? "has no plan line such as 1..5, so it may be cut short" : null };
}
