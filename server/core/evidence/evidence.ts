import type { Proof, Validation } from "@/server/core/gates/validation";
import type { Finding } from "@/server/core/run/findings/state";
import type { IssueStatus } from "@/server/core/run/issues/state";
import type { Contract } from "@/server/core/run/plan/contract";
import type { Remark } from "@/server/core/team/actor";

export interface CriterionEvidence {
  text: string;
  /** The reviewer's verdict; null where it gave none. */
  met: boolean | null;
  /** The reviewer's words. */
  evidence: string;
  test: string | null;
  /** What the factory itself saw that test do. `unproven`: only the reviewer vouches for it. */
  proof: "red-green" | "weak" | "unproven" | "no-test";
}

export interface IssueEvidence extends Pick<Contract, "key" | "title" | "kind" | "retires"> {
  status: IssueStatus;
  attempts: number;
  /** Whether the branch holds any of its work. Of one that has not shipped, nothing below is claimed. */
  shipped: boolean;
  criteria: CriterionEvidence[];
  red: Proof["red"];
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
  /** Where a maintainer should look, the gravest first. */
  pointers: Pointer[];
  gates: GateEvidence[];
  issues: IssueEvidence[];
  findings: Finding[];
  quarantined: (Remark & { name: string })[];
  /** The protected files that the branch adds, changes or deletes. */
  protectedFiles: string[];
  newDependencies: string[];
  coverage: Proof["coverage"];
  cost: { tokens: number; usd: number | null; estimatedCalls: number };
  notChecked: string[];
}
