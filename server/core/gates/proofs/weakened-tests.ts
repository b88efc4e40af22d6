import { type EditedFile, linesOnlyIn } from "@/server/core/changes/edited-file";
import { isCodePath, isTestPath, SOURCES } from "@/server/core/ecosystems/sources";
import { isRetired } from "@/server/core/gates/reports/test-names";
import type { Defect } from "@/server/core/run/findings/defect";
import type { EditedOutlines } from "@/server/core/syntax/outline";
import { isHollow, testFilesOf, titleOf } from "./test-edits";

const MAX_DEFECTS = 20;

/** What no run can show: tests that can no longer fail, and code that is written to get past them. */
export function weakenedTests(options: {
  files: EditedFile[];
  outlines: EditedOutlines;
  names: string[];
  retires: string[];
}): Defect[] {
  const { files, outlines, names, retires } = options;
  const { before, after } = testFilesOf(outlines);
  const hollowed = [...new Set(names)]
    .filter((name) => isHollow(name, after) && !isHollow(name, before) && !isRetired(name, retires))
    .filter((name) => before.some(({ text }) => text.includes(titleOf(name))))
    .map((name): Defect => {
      const summary = `The test "${name}" no longer checks anything, and the plan does not retire it.`;
      return { severity: "S3", rule: "hollowed-test", summary };
    });

  const rigged = files.flatMap(({ path, before: old, after: text = "" }): Defect[] => {
    if (isTestPath(path) || !isCodePath(path) || /\.(config|setup)\.\w+$/.test(path)) return [];
    const signs = SOURCES.flatMap(({ riggingSigns }) => riggingSigns(text));
    const line = linesOnlyIn(text, old).find((each) => each.length < 1_000 && signs.some((sign) => sign.test(each)));
    const summary = `${path} replaces an assertion or looks for a test runner, so its tests may not show what it does.`;
    return line ? [{ severity: "S3", rule: "rigged-code", file: path, summary, detail: line.trim() }] : [];
  });
  return [...hollowed, ...rigged].slice(0, MAX_DEFECTS);
}
