import type { Actor } from "@/server/core/team/actor";

/** The forge's issue that a run came from. */
export interface SourceIssue {
  number: number;
  url: string;
  /** The act of labelling that started the run; null where a person gave the issue's URL. */
  labelling: string | null;
}

/** Why the forge has not merged an approved commit. */
export interface MergeHold {
  commit: string;
  reason: string;
  /** False where it only takes time: checks that are running, or a merge queue. */
  needsPerson: boolean;
  /** It was put in a merge queue, which merges it unless it is taken out again. */
  queued?: true;
}

/** What a run has said to its forge, and heard from it. */
export interface ForgeState {
  source: SourceIssue | null;
  /** `stamp` is a hash of the evidence that the pull request shows, and `since` is when it first showed `head`. */
  pull: { number: number; url: string; head: string; stamp: string; since: number } | null;
  /** A pull request on history that has been rewritten, until it is closed. */
  outdatedPull?: number;
  proposals: number;
  hold: MergeHold | null;
  /** The forge's own checks that fail on a commit. */
  red: { commit: string; checks: string[]; reason: string } | null;
  /** The commits whose red checks went back to a coder. */
  fixed: string[];
  /** Comments that have been acted on, or that came before the question. */
  heard: string[];
  /** The round of the latest question that was put on the issue. */
  asked: number | null;
  pausedLabel: boolean;
  /** A hash of the label and comment that the issue last showed. */
  mirrored: string | null;
  /** The run has ended, and the forge has been told. */
  finished: boolean;
}

export function noForge(): ForgeState {
  return {
    source: null,
    pull: null,
    proposals: 0,
    hold: null,
    red: null,
    fixed: [],
    heard: [],
    asked: null,
    pausedLabel: false,
    mirrored: null,
    finished: false,
  };
}

/** Someone on the forge; without a login, the forge itself, which does not say who. */
export function forgeActor(login?: string): Actor {
  return login ? { id: `forge:${login}`, name: login } : { id: "forge", name: "The forge" };
}
