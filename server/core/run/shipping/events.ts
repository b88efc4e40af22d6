import type { Actor } from "@/server/core/team/actor";
import type { IssueDrop } from "../issues/events";
import type { Run } from "../state";

export interface ShippingEventData {
  "run.approved": { commit: string; by: Actor };
  "run.merge-left": { reason: string; command: string };
  "run.merged": { commit: string };
  "branch.published": { commit: string };
  "branch.measured": NonNullable<Run["size"]>;
  "upstream.moved": { commit: string };
  /** The default branch, now at `commit`, has lost history that the run had taken in. The run goes on as `branch`. */
  "upstream.rewritten": { commit: string; branch: string; dropped: IssueDrop[] };
  "upstream.renamed": { branch: string; keepsApprovals: boolean };
  /** The default branch is gone, and nothing shows that it was renamed. A retry goes on with `successor`. */
  "upstream.deleted": { successor: string | null };
}
