import { descendants, type Element, readXml } from "@/server/core/gates/reports/read-xml";
import { joinName, mergeReports, type Report, type ReportedTest } from "@/server/core/gates/reports/report";

const CASE_STARTS = /\[ RUN {6}\] (\S+)\s*/;
const CASE_ENDS = /\[ +(OK|FAILED|SKIPPED) +\] ([^\s,]+)/g;
const STATUSES = new Map(Object.entries({ OK: "passed", FAILED: "failed", SKIPPED: "skipped" } as const));

/** ctest's JUnit XML. A program of GoogleTest's stands for the cases that it printed. */
export function readCtest(text: string): Report {
  const top = readXml(text);
  if (typeof top === "string") return { tests: [], problem: `is not valid XML (${top})` };
  return mergeReports(descendants(top, "testcase").map(readProgram));
}

function readProgram(element: Element): Report {
  const { name = "" } = element.attributes;
  const output = descendants(element, "system-out")[0]?.text ?? "";
  const status = statusOf(element);
  const detail = output.slice(-16_000) || element.children[0]?.attributes.message;
  const whole: ReportedTest = { name: joinName([name]), status, ...(status === "failed" && { detail }) };
  const cases = googleTestCases(output);
  if (cases.length === 0) return { tests: [whole], problem: null };
  // ctest's verdict stands: a program may be meant to fail, or may fail after its last case.
  const hasFailedCase = cases.some((each) => each.status === "failed");
  if (hasFailedCase && status !== "failed") return { tests: [whole], problem: null };
  const planned = Number(/\[=+\] Running (\d+) test/.exec(output)?.[1]);
  return {
    tests: status === "failed" && !hasFailedCase ? [...cases, whole] : cases,
    problem: status === "failed" && cases.length < planned ? `is cut short: ${name} ended before its last test` : null,
  };
}

/** ctest also calls a test skipped when it could not start it. */
function statusOf({ attributes, children }: Element): ReportedTest["status"] {
  const skipped = children.find(({ tag }) => tag === "skipped");
  if (attributes.status === "disabled" || /^(SKIP_|Disabled)/.test(skipped?.attributes.message ?? "")) return "skipped";
  return attributes.status === "run" ? "passed" : "failed";
}

/** A case without an end has crashed. */
function googleTestCases(output: string): ReportedTest[] {
  const [, ...pieces] = output.split(CASE_STARTS);
  return pieces.flatMap((name, at) => {
    if (at % 2 === 1) return [];
    const printed = pieces[at + 1] ?? "";
    const end = [...printed.matchAll(CASE_ENDS)].find(([, , ended]) => ended === name);
    const status = STATUSES.get(end?.[1] ?? "") ?? "failed";
    return {
      name: joinName(name.split(".")),
      status,
      ...(status === "failed" && { detail: printed.slice(0, end?.index) }),
    };
  });
}
