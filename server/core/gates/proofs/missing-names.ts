import { posix } from "node:path";
import type { EditedFile } from "@/server/core/changes/edited-file";
import { ECOSYSTEMS } from "@/server/core/ecosystems";
import { isCodePath, isTestPath } from "@/server/core/ecosystems/sources";
import type { ReportedTest } from "@/server/core/gates/reports/report";
import { titleOf } from "./test-edits";

const MISSING_NAMES = ECOSYSTEMS.flatMap(({ patterns }) => patterns.missingName ?? []);

/** A word that is defined, called or given a value, as a word in prose seldom is. */
const NAME_IN_CODE = /(?<![\w$])([\w$]+)(?= ?[(=]|:)|\b(?:class|as) ([\w$]+)/g;

function namesIn(text = "", pattern = NAME_IN_CODE): string[] {
  return [...text.matchAll(pattern)].flatMap(([, ...groups]) => groups.find(Boolean) ?? []);
}

/** The names that a change brings to its source files, and those of its new modules. */
export function namesAddedBy(files: readonly EditedFile[]): Set<string> {
  const sources = files.filter(({ path }) => isCodePath(path) && !isTestPath(path));
  return new Set(
    sources.flatMap(({ path, before, after }) => {
      const known = new Set(namesIn(before));
      const added = namesIn(after).filter((name) => !known.has(name));
      return before === undefined ? [...added, posix.parse(path).name] : added;
    }),
  );
}

/** The name must be a new one, since a real fault can give the same error, as `(42).trim()` does. */
export function stoppedAtNewName({ name, detail = "" }: ReportedTest, added: ReadonlySet<string>): boolean {
  // TAP repeats the title, which may speak of such an error.
  const said = detail.replaceAll(` ${titleOf(name)}\n`, "\n");
  return MISSING_NAMES.some((pattern) => namesIn(said, pattern).some((missing) => added.has(missing)));
}
