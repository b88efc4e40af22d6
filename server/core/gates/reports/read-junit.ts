import { looksLike } from "@/server/core/ecosystems";
import { type Element, readXml } from "./read-xml";
import { joinName, type Report, type ReportedTest, relativeTo, wholeName } from "./report";

export function readJunit(text: string, root: string): Report {
  const top = readXml(text);
  if (typeof top === "string") return { tests: [], problem: `is not valid XML (${top})` };
  if (!/^testsuites?$/.test(top.tag)) return { tests: [], problem: `is not JUnit XML: it starts with <${top.tag}>` };
  return { tests: readSuite(top, [], root), problem: null };
}

function readSuite(suite: Element, outer: string[], root: string): ReportedTest[] {
  const suites = suite.tag === "testsuite" && suite.attributes.name ? [...outer, suite.attributes.name] : outer;
  return suite.children.flatMap((child) => {
    if (child.tag === "testsuite") return readSuite(child, suites, root);
    return child.tag === "testcase" ? [readCase(child, suites, root)] : [];
  });
}

function readCase(testCase: Element, suites: string[], root: string): ReportedTest {
  const { name = "", classname = "" } = testCase.attributes;
  const path = testCase.attributes.file ?? (looksLike("sourcePath", classname) ? classname : undefined);
  const file = path && relativeTo(root, path);
  const failure = testCase.children.find(({ tag }) => tag === "failure" || tag === "error");
  const skipped = testCase.children.some(({ tag }) => tag === "skipped");
  // pytest names a module that it could not collect, or skipped whole, by its dotted path.
  const isModule = classname === "" && (skipped || failure?.attributes.message === "collection failure");
  const whole = looksLike("sourcePath", name) ? relativeTo(root, name) : isModule ? (file ?? name) : null;
  return {
    name: whole
      ? wholeName("file", whole)
      : joinName([...(classname === "test" ? suites : classOf(classname, name)), name]),
    status: failure ? "failed" : skipped ? "skipped" : "passed",
    ...(file && { file }),
    ...(failure && { detail: failure.text || (failure.attributes.message ?? "") }),
  };
}

/** What is left of `classname` without the path of its file, module or package. */
function classOf(classname: string, name: string): string[] {
  if (name.includes(classname) || looksLike("sourcePath", classname) || /^\S+\/\S+$/.test(classname)) return [];
  if (/\s/.test(classname)) return [classname];
  const parts = classname.split(".");
  const first = parts.findIndex((part) => /^\p{Lu}/u.test(part));
  return first < 0 ? [] : parts.slice(first);
}
