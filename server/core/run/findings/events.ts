import type { Finding, FindingStatus, Vote } from "@/server/core/run/findings/state";
import type { Actor } from "@/server/core/team/actor";

export interface FindingEventData {
  "finding.raised": { finding: Omit<Finding, "at"> };
  "finding.voted": { id: string; judge: string | null; verdict: NonNullable<Vote["verdict"]>; evidence: string };
  "finding.decided": { id: string; status: FindingStatus; issue: string | null; by?: Actor };
  "finding.ruled": { id: string; status: "waived" | "dismissed"; reason: string; commit: string; by: Actor };
  "finding.revoked": { id: string; by: Actor };
}
