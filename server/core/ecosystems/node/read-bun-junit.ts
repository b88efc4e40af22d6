import { type Element, readXml } from "@/server/core/gates/reports/read-xml";
import { joinName, type Report, type ReportedTest, relativeTo, wholeName } from "@/server/core/gates/reports/report";

/** Bun's JUnit has a suite for each file. A test's class holds its suites, innermost first. */
export function readBunJunit(text: string, root: string): Report {
  const top = readXml(text);
  if (typeof top === "string") return { tests: [], problem: `is not valid XML (${top})` };
  const tests = top.children.flatMap((suite) => testsIn(suite, relativeTo(root, suite.attributes.name ?? "")));
  return { tests, problem: null };
}

function testsIn({ tag, attributes, children }: Element, file: string): ReportedTest[] {
  if (tag !== "testcase") return children.flatMap((child) => testsIn(child, file));
  const { name = "", classname = "" } = attributes;
  // Some versions escape the separator twice.
  const suites = classname.split(/ (?:>|&gt;) /).filter(Boolean);
  const failure = children.find((child) => child.tag === "failure" || child.tag === "error");
  return [
    {
      name: name === "(unhandled error)" ? wholeName("file", file) : joinName([...suites.reverse(), name]),
      status: failure ? "failed" : children.some((child) => child.tag === "skipped") ? "skipped" : "passed",
      file,
      ...(failure && { detail: failure.text || (failure.attributes.message ?? "") }),
    },
  ];
}
