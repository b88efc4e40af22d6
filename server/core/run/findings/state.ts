import type { Remark } from "@/server/core/team/actor";
import type { Defect } from "./defect";

export type FindingStatus =
  | "unverified"
  | "open"
  /** The judges reached no majority. */
  | "disputed"
  | "refuted"
  | "sent-back"
  | "fixed"
  /** The code that it was raised on has been replaced or dropped, or a later finding restates it. */
  | "superseded"
  | "waived"
  | "dismissed";

export interface Vote {
  /** Null for the verifier. */
  judge: string | null;
  /** False in shadow mode. */
  counts: boolean;
  /** Null until it is cast. */
  verdict: "confirmed" | "refuted" | "abstained" | null;
  evidence: string;
}

export interface Finding extends Defect {
  id: string;
  at: number;
  source: "contract" | "checks" | "review" | "last-review" | "train";
  /** The issue whose attempt it was raised on; null for the whole. */
  raisedOn: string | null;
  /** The issue that must mend it; null where a person must say. */
  issue: string | null;
  commit: string;
  /** A hash of the code that it points at: its lines, or its whole file. */
  anchor: string | null;
  status: FindingStatus;
  /** It names no line, and was superseded only since its file changed and a reviewer did not report it again. */
  hasLapsed?: true;
  votes: Vote[];
  /** The waiver or dismissal. `repeats` names the finding that it was first given for. */
  ruling: (Remark & { commit: string; repeats?: string }) | null;
}

export type FindingChange = Pick<Finding, "id" | "status" | "issue" | "hasLapsed">;
