import type { Actor } from "@/server/core/team/actor";
import type { Finding, Vote } from "./state";

export type FindingChange = Pick<Finding, "id" | "status" | "issue">;

export interface FindingEventData {
  "finding.raised": { finding: Omit<Finding, "at"> };
  "finding.voted": { id: string; judge: string | null; verdict: NonNullable<Vote["verdict"]>; evidence: string };
  "finding.decided": FindingChange & { by?: Actor };
  "finding.ruled": { id: string; status: "waived" | "dismissed"; reason: string; commit: string; by: Actor };
  "finding.revoked": { id: string; by: Actor };
}
