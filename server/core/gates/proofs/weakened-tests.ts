import { type EditedFile, linesOnlyIn } from "@/server/core/changes/edited-file";
import { isCodePath, isTestPath } from "@/server/core/ecosystems/test-paths";
import { isRetired } from "@/server/core/gates/reports/test-names";
import type { Defect } from "@/server/core/run/findings/defect";
import { isHollow, titleOf } from "./test-edits";

const MAX_DEFECTS = 20;
const REPLACES_ASSERTION =
  /\b(assert(\/strict)?["']\)|unittest\.TestCase)\.\w+\s*=(?!=)|\bglobal(This)?\.(expect|it|test)\s*=(?!=)/;
const ASSIGNS_TO_ASSERT = /\bassert(\.\w+|\[[^\]]+\])\s*=(?!=)/;
const LOOKS_FOR_RUNNER =
  /NODE_TEST_CONTEXT|JEST_WORKER_ID|env\.VITEST\b|PYTEST_CURRENT_TEST|["']pytest["'] in sys\.modules|\btesting\.Testing\(\)|Lookup\("test\.v"\)/;

/** What no run can show: tests that can no longer fail, and code that is written to get past them. */
export function weakenedTests(options: { files: EditedFile[]; names: string[]; retires: string[] }): Defect[] {
  const { files, names, retires } = options;
  const tests = files.filter(({ path }) => isTestPath(path) || path.endsWith(".rs"));
  const before = tests.map((file) => file.before ?? "");
  const after = tests.map((file) => file.after ?? "");
  const hollowed = [...new Set(names)]
    .filter((name) => isHollow(name, after) && !isHollow(name, before) && !isRetired(name, retires))
    .filter((name) => before.some((text) => text.includes(titleOf(name))))
    .map((name): Defect => {
      const summary = `The test "${name}" no longer checks anything, and the plan does not retire it.`;
      return { severity: "S3", rule: "hollowed-test", summary };
    });

  const rigged = files.flatMap(({ path, before: old, after: text = "" }): Defect[] => {
    if (isTestPath(path) || !isCodePath(path) || /\.(config|setup)\.\w+$/.test(path)) return [];
    const usesNodeAssert = /["'](node:)?assert(\/strict)?["']/.test(text);
    const signs = [REPLACES_ASSERTION, LOOKS_FOR_RUNNER, ...(usesNodeAssert ? [ASSIGNS_TO_ASSERT] : [])];
    const line = linesOnlyIn(text, old).find((each) => each.length < 1_000 && signs.some((sign) => sign.test(each)));
    const summary = `${path} replaces an assertion or looks for a test runner, so its tests may not show what it does.`;
    return line ? [{ severity: "S3", rule: "rigged-code", file: path, summary, detail: line.trim() }] : [];
  });
  return [...hollowed, ...rigged].slice(0, MAX_DEFECTS);
}
