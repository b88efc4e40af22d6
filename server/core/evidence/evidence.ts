import type { FileChange } from "@/server/core/changes/file-change";
import type { TestFileCount } from "@/server/core/gates/reports/test-file-count";
import type { Proof, Validation } from "@/server/core/gates/validation";
import type { Amendment } from "@/server/core/run/amendments/state";
import type { Finding } from "@/server/core/run/findings/state";
import type { IssueStatus } from "@/server/core/run/issues/state";
import type { Contract } from "@/server/core/run/plan/contract";
import type { Look } from "@/server/core/run/reviews/state";
import type { Remark } from "@/server/core/team/actor";

export interface LookEvidence extends Pick<Look, "how"> {
  /** `path` is where the dashboard serves it. */
  screenshots: { name: string; path: string }[];
  /** The commit that they show, where its files are not all those of the head. */
  takenOn: string | null;
}

export interface CriterionEvidence {
  text: string;
  /** The id of the amendment, where it is a request for changes. */
  request: string | null;
  /** The id of the amendment that a reviewer found to contradict it. Any verdict is then on it as amended. */
  supersededBy: string | null;
  /** The reviewer's verdict; null where it gave none. */
  met: boolean | null;
  /** A small case in which it does not hold as worded. Empty where the reviewer's words may no longer be quoted. */
  exception: string | null;
  /** The reviewer's words, unless the code has changed since. */
  evidence: string;
  /** The issue's files that have changed since that verdict. */
  changedSince: string[];
  /** The test that the reviewer named, if it passed on the head. */
  test: string | null;
  /** What the factory itself saw that test do on the target branch's code. `unproven`: it was not seen to fail. */
  proof: "red-green" | "weak" | "unproven" | "no-test";
  /** Null unless it is about what people see, and the issue's files are as they were judged. */
  look: LookEvidence | null;
}

export interface IssueEvidence extends Pick<Contract, "key" | "title" | "kind" | "retires"> {
  status: IssueStatus;
  attempts: number;
  /** Whether the branch holds any of its work. Of one that has not shipped, nothing below is claimed. */
  shipped: boolean;
  /** Who dropped its latest work, and why. What it had merged before that is still in the branch. */
  dropped: Remark | null;
  criteria: CriterionEvidence[];
}

export interface FileEvidence extends Omit<FileChange, "blob"> {
  /** The keys of the issues that changed it. */
  issues: string[];
  /** A reviewer's line on it, as it is on the head. */
  note: string | null;
  /** Whether reviewers were shown all of its change. */
  isSeen: boolean;
}

/** Something that an agent said, and that nobody has checked. */
export interface AgentsWord {
  /** Null for the planner. */
  issue: string | null;
  text: string;
  /** The first request for changes that has shipped since. */
  before: string | null;
}

export interface GateEvidence extends Pick<Validation, "gate" | "summary" | "flakyTests"> {
  status: Validation["status"] | "not-run";
  /** The number of the validation. */
  validation: number | null;
}

export interface Pointer {
  level: "blocking" | "look";
  text: string;
}

/** What is known about a run's branch, and what is not. */
export interface Evidence {
  title: string;
  branch: string;
  defaultBranch: string | null;
  /** Null while nothing has merged into the branch. */
  commits: { base: string; head: string } | null;
  signed: { by: string; version: number } | null;
  /** Why it may not be approved now. */
  obstacle: string | null;
  /** What changed and why. Null while nothing has merged. */
  summary: { text: string; byReviewer: boolean } | null;
  /** Against the target branch. Empty for a head that 0.1.0 tested. */
  files: FileEvidence[];
  amendments: Amendment[];
  assumptions: AgentsWord[];
  /** What coders said that they could not check. */
  codersUnchecked: AgentsWord[];
  /** Where a maintainer should look, the gravest first. */
  pointers: Pointer[];
  gates: GateEvidence[];
  issues: IssueEvidence[];
  findings: Finding[];
  quarantined: (Remark & { name: string })[];
  /** The project's set-up and gates that the run's settings replace or leave out, such as `gate "lint"`. */
  changedSettings: string[];
  /** The protected files that the branch adds, changes or deletes. */
  protectedFiles: string[];
  /** These three are of the whole branch. `red` is null until that has been proved as a whole. */
  red: Proof["red"] | null;
  newDependencies: string[];
  coverage: Proof["coverage"];
  /** Of the head. Unset until the branch has been proved as a whole. */
  testFiles?: TestFileCount;
  cost: { tokens: number; usd: number | null; estimatedCalls: number };
  notChecked: string[];
}
