// Apart from the counting, so that pages do not load the rules of every language.
import { plural } from "@/server/core/text/format";

/** `files` holds the first 200. */
interface SomeFiles {
  count: number;
  files: string[];
}

/** How many of a commit's test files ran in some gate. */
export interface TestFileCount {
  total: number;
  neverRan: SomeFiles;
  /** Neither the reports nor the names of their tests say whether these ran. */
  unknown: SomeFiles;
}

/** It names at most `max` files of each kind. */
export function describeTestFiles({ total, neverRan, unknown }: TestFileCount, max = 20): string {
  const all = plural(total, "test file");
  if (total === 0) return "No file was recognised as a test file.";
  if (neverRan.count + unknown.count === 0) return `Every test file ran (${total.toLocaleString("en")}).`;
  const list = ({ count, files }: SomeFiles): string => {
    const shown = files.slice(0, max);
    return shown.length === 0
      ? ""
      : `: ${shown.join(", ")}${count > shown.length ? ` and ${count - shown.length} more` : ""}`;
  };
  return [
    neverRan.count > 0 && `${neverRan.count} of ${all} never ran in any gate${list(neverRan)}.`,
    unknown.count > 0 && `It is unknown whether ${unknown.count} of ${all} ran${list(unknown)}.`,
  ]
    .filter(Boolean)
    .join(" ");
}
