import type { Actor } from "@/server/core/team/actor";
import { type ForgeState, noForge } from "./forge-state";

/** The default branch was rewritten or rewound from `base` to `commit`. The run left `branch` behind, at `head`. */
export interface Rewrite {
  base: string;
  commit: string;
  branch: string;
  head: string;
}

export interface ShippingState {
  /** A commit of the default branch that is still to be merged in. */
  upstream: string | null;
  rewrites?: Rewrite[];
  /** What had merged before a rewrite, until it is on the new history. Nothing else starts or merges meanwhile. */
  workToCarry?: { base: string; head: string };
  /** The branch that a person was offered in place of a deleted default branch. */
  successor?: string | null;
  approvals: { by: Actor; at: number; commit: string }[];
  /** Why the default branch could not be moved, and the command that does it by hand. */
  manualMerge: { reason: string; command: string } | null;
  /** What the branch changes in all. It is measured only for a policy that may merge it. */
  size: { commit: string; lines: number; files: string[]; selfReviewed: boolean } | null;
  forge: ForgeState;
}

export function emptyShippingState(): ShippingState {
  return { upstream: null, approvals: [], manualMerge: null, size: null, forge: noForge() };
}
