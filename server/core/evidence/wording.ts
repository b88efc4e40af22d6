import type { Proof } from "@/server/core/gates/validation";
import type { Amendment } from "@/server/core/run/amendments/state";
import type { FindingStatus } from "@/server/core/run/findings/state";
import { listFirst, plural } from "@/server/core/text/format";
import type { AgentsWord, CriterionEvidence, Evidence, FileEvidence, IssueEvidence, LookEvidence } from "./evidence";

// The page and the Markdown say the same thing in the same words.

export const FATES: Record<FindingStatus, string> = {
  unverified: "Being verified",
  open: "Open",
  disputed: "Disputed",
  refuted: "Refuted",
  "sent-back": "Sent back",
  fixed: "Fixed",
  superseded: "Superseded",
  waived: "Waived",
  dismissed: "Dismissed",
};

export const CRITERION_PROOFS: Record<CriterionEvidence["proof"], string> = {
  "red-green": "Red, then green",
  weak: "Could not run, then green",
  unproven: "Green, not seen red",
  "no-test": "No test named",
};

const RED_PROOFS: Record<Proof["red"]["status"], string> = {
  proven: "Red on the base's code and green on the commit",
  weak: "Green on the commit, but on the base's code did not load, or stopped at a missing name",
  missing: "No new or changed test fails on the base's code",
  "not-checked": "No test was checked against the base's code",
  "not-needed": "A change of this kind needs no red test",
};

export function describeRed(status: Proof["red"]["status"], tests: readonly string[]): string {
  return status === "weak" && tests.length === 0
    ? "With the new tests, a gate was red on the base's code and is green on the commit"
    : RED_PROOFS[status];
}

/** A lower bound: tests may share a name, and one whose title is computed is not found in a file that did not load. */
export function countRed(tests: readonly string[]): string {
  return `at least ${plural(tests.length, "test")}`;
}

export const READING_CRITERIA =
  "The verdicts are a reviewer's, and so is the choice of test. A tick is only for a criterion that is met as it is worded. The label beside a test is what the factory saw that whole test do, first on the base's code and then on the commit. A red test may have failed for another reason than its criterion, such as a missing name.";

export const REVIEWERS_ACCOUNT = "The descriptions are those of a reviewer that read this very code.";

const AMENDMENT_ACTS: Record<Amendment["kind"], string> = {
  request: "asked for a change",
  guidance: "gave guidance",
  message: "wrote to the coder",
  plan: "wrote to the planner",
  answer: "answered",
};

/** What the person did, to follow their name. */
export function amendmentAct({ kind, issue }: Amendment): string {
  return `${AMENDMENT_ACTS[kind]}${issue ? ` (${issue})` : ""}`;
}

/** Null for one that has been acted on. */
export function amendmentFate({ carriedOut, dropped, issue }: Amendment): string | null {
  if (dropped) return `Not carried out. ${dropped.by.name} dropped it: ${dropped.text}`;
  if (carriedOut) return null;
  return issue ? "Not in the branch yet." : "Not in a signed plan yet.";
}

export function describeDrop({ key, status, shipped, dropped }: IssueEvidence): string | null {
  if (!dropped) return status === "dropped" ? `${key} was dropped, so the branch lacks it.` : null;
  return shipped
    ? `${dropped.by.name} dropped the latest work on ${key}, and the branch keeps its earlier work: ${dropped.text}`
    : `${dropped.by.name} dropped ${key}, so the branch lacks it: ${dropped.text}`;
}

/** A title was written before any amendment, and may name what one has since changed. */
export function issueTitle({ title, criteria }: IssueEvidence): string {
  const superseded = describeSuperseded(criteria);
  return superseded ? `${title} (${superseded})` : title;
}

/** Null where no amendment has changed a criterion. */
export function describeSuperseded(criteria: readonly CriterionEvidence[]): string | null {
  const ids = criteria.flatMap(({ supersededBy }) => supersededBy ?? []);
  const amendments = [...new Set(ids)].sort().join(", ");
  return ids.length > 0 ? `${ids.length} of its ${criteria.length} criteria superseded by ${amendments}` : null;
}

export function isMet({ met, exception, supersededBy, changedSince }: CriterionEvidence): boolean {
  return met === true && exception === null && !supersededBy && changedSince.length === 0;
}

export function describeVerdict({ met, exception, supersededBy, changedSince }: CriterionEvidence): string {
  const but = exception === null ? "" : ", with an exception";
  if (supersededBy) return `Superseded by ${supersededBy}${met ? `, and met as amended${but}` : ""}`;
  const verdict = met === null ? "No verdict" : met ? `Met${but}` : "Not met";
  return changedSince.length > 0
    ? `${verdict} when last judged, before a change to ${listFirst(changedSince, 3)}`
    : verdict;
}

const NOT_SEEN: Record<LookEvidence["how"], string | null> = {
  seen: null,
  "cannot-see": "Judged without looking: the reviewer's model could not see images.",
  "not-looked": "Judged without looking: it is about what people see, and the reviewer named no screenshot.",
  unmarked: "Judged without looking: the change is to a page, and the reviewer did not say whether this shows there.",
};

/** Null unless the criterion was judged without looking. */
export function describeUnseen({ look }: CriterionEvidence): string | null {
  return look && NOT_SEEN[look.how];
}

export function describeScreenshots({ takenOn }: LookEvidence): string {
  return takenOn
    ? `Screenshots of ${shortCommit(takenOn)}, not of the head, though this issue's files are the same in both`
    : "Screenshots of the head";
}

export function speakerOf({ issue, before }: AgentsWord): string {
  return `${issue ? `The coder of ${issue}` : "The planner"}${before ? `, before ${before}` : ""}`;
}

export function describeSize({ status, added, removed }: FileEvidence): string {
  const lines = [added > 0 && `+${added}`, removed > 0 && `−${removed}`].filter(Boolean).join(" ");
  return [status !== "modified" && status, lines].filter(Boolean).join(", ") || status;
}

/** What "Where to look" says where it points to nothing. */
export function nothingAmiss({ findings }: Pick<Evidence, "findings">): string {
  const nits = findings.filter(({ status }) => status === "open").length;
  return nits > 0
    ? `Nothing was waived or dropped. Left open: ${plural(nits, "nit")}, under Findings.`
    : "Nothing was waived, dropped or left open.";
}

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
