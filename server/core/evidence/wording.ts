import type { Proof } from "@/server/core/gates/validation";
import type { FindingStatus } from "@/server/core/run/findings/state";
import type { CriterionEvidence } from "./evidence";

// The page and the Markdown say the same thing in the same words.

export const FATES: Record<FindingStatus, string> = {
  unverified: "Being verified",
  open: "Open",
  disputed: "Disputed",
  refuted: "Refuted",
  "sent-back": "Sent back",
  fixed: "Fixed",
  superseded: "Code replaced",
  waived: "Waived",
  dismissed: "Dismissed",
};

export const CRITERION_PROOFS: Record<CriterionEvidence["proof"], string> = {
  "red-green": "Red, then green",
  weak: "Did not load, then green",
  unproven: "Not seen red",
  "no-test": "No test named",
};

export const RED_PROOFS: Record<Proof["red"]["status"], string> = {
  proven: "Red on the base's code and green on the commit",
  weak: "Green on the commit, but on the base's code only failed to load",
  missing: "No new or changed test fails on the base's code",
  "not-checked": "No test was checked against the base's code",
  "not-needed": "An issue of this kind needs no red test",
};

export function placeOf({ file, line }: { file?: string | null; line?: number | null }): string {
  return file ? `${file}${line ? `:${line}` : ""}` : "";
}

export function shortCommit(commit: string): string {
  return commit.slice(0, 7);
}

/** `[1, 2, 3, 7]` as `1-3, 7`. */
export function lineRanges(lines: number[]): string {
  return lines
    .map((line, index) => {
      if (lines[index - 1] !== line - 1) return `, ${line}`;
      return lines[index + 1] === line + 1 ? "" : `-${line}`;
    })
    .join("")
    .slice(2);
}
