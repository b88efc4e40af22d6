import type { FindingChange } from "../findings/state";

/** One statement that a reviewer judges: from an issue's contract, or a person's request for changes. */
export interface Criterion {
  issue: string;
  text: string;
  /** The id of the amendment, for a request. */
  request: string | null;
}

/** How a reviewer judged a criterion that is, or may be, about what people see. */
export interface Look {
  /** `unmarked`: the change is to a page, and the reviewer neither looked nor said what the criterion is about. */
  how: "seen" | "cannot-see" | "not-looked" | "unmarked";
  /** Of the reviewed commit, whose tree this is. */
  screenshots: { name: string; blob: string; mediaType: string }[];
  tree: string;
}

export interface CriterionVerdict extends Criterion {
  met: boolean;
  /** A case, too small to send back, in which a met criterion does not hold as worded. */
  exception?: string;
  evidence: string;
  test: string | null;
  /** The id of the amendment that contradicts it. */
  supersededBy: string | null;
  look?: Look;
}

/** A file that differs from the target branch. `blob` is null where it is deleted. */
export interface FileState {
  path: string;
  blob: string | null;
}

/** What a reviewer said, and of which code. A review that 0.1.0 recorded has only its verdicts. */
export interface ReviewRecord {
  verdicts: CriterionVerdict[];
  /** The files that it bears on, as they were. One that is left out was the same as on the target branch. */
  files?: FileState[];
  /** The changed files that the reviewer's diff left out. */
  unseen?: string[];
  /** Set where the reviewer was shown the whole branch. */
  whole?: { summary: string | null; notes: { path: string; text: string }[]; unseen: string[] };
  /** The earlier findings that no longer stand once this code has merged. */
  settled?: FindingChange[];
}

/** Whether a review of the whole read this branch. Trains can put the same work together as different commits. */
export function isReviewOf({ files = [] }: ReviewRecord, branch: { files: readonly FileState[] } | undefined): boolean {
  return (
    files.length === branch?.files.length &&
    branch.files.every(({ path, blob }, index) => files[index]?.path === path && files[index].blob === blob)
  );
}
