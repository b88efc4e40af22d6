import type { IntakeVerdict } from "@/server/core/forge/judge-intake";
import type { Label } from "@/server/core/forge/labels";
import type { ForgeKind } from "@/server/core/forge/locate-forge";
import type { Credentials } from "@/workers/git/repository";

export interface ForgeAccess {
  kind: ForgeKind;
  /** The repository's git URL. */
  origin: string;
  apiUrl?: string;
  token?: string;
  /** A GitHub App, in place of a token. */
  app?: { id: string; privateKey: string };
}

export interface PullRequest {
  number: number;
  url: string;
  state: "open" | "merged" | "closed";
  head: string;
  mergeCommit: string | null;
}

export interface Check {
  name: string;
  /** A stalled check gave no answer about the code, and waits for someone to allow it or start it again. */
  state: "pending" | "stalled" | "passed" | "failed";
  url: string | null;
  /** For a failure: what the check said, and the end of its log where the forge holds one. */
  log: string | null;
}

export interface ForgeComment {
  /** Unique within an issue or pull request, and the same each time it is read. */
  id: string;
  author: string;
  body: string;
  at: number;
  path?: string;
  line?: number;
}

export interface ForgeIssue {
  number: number;
  url: string;
  title: string;
  body: string;
  author: string;
  open: boolean;
  labels: string[];
  updatedAt: number;
}

/** One act of adding a label. Adding it again has a new id. */
export interface Labelling {
  id: string;
  by: string;
  at: number;
}

export type MergeOutcome =
  /** `head` is what was merged; it differs from the commit asked for if a person merged another. */
  | { outcome: "merged"; commit: string | null; head: string }
  /** `unqueued`: the merge queue rejected it, or a person took it out. */
  | { outcome: "closed" | "queued" | "unqueued" }
  | { outcome: "head-moved" | "base-moved"; commit: string }
  | { outcome: "red"; checks: Check[] }
  /** Checks are running, or the forge wants something first, such as a review. Ask again when it changes. */
  | { outcome: "waiting"; reason: string; onChecks?: true };

/**
 * One repository on a forge. Every act may be repeated, and then changes nothing. Text is neutralised on its way out.
 * Failures are MillwrightErrors; `unavailable` and `too-many` (see `retryTimeOf`) are worth trying again.
 */
export interface Forge {
  readonly gitCredentials: Credentials;
  /** Throws unless the credentials can write to the repository. */
  checkAccess(): Promise<{ login: string; defaultBranch: string }>;
  canWrite(login: string): Promise<boolean>;

  /** Opens the branch's pull request, or updates its body. One that is closed or merged is returned as it is. */
  ensurePullRequest(options: {
    branch: string;
    base: string;
    title: string;
    body: string;
    /** The issue that the merge closes. */
    closes?: number;
  }): Promise<PullRequest>;
  readPullRequest(number: number): Promise<PullRequest>;
  setStatus(options: {
    commit: string;
    state: "pending" | "success" | "failure";
    description: string;
    url?: string;
  }): Promise<void>;
  /** The forge's own checks, without Millwright's status. */
  readChecks(commit: string): Promise<Check[]>;
  /** Reviews, line comments and conversation, from people with write access only, oldest first. */
  readReviewComments(number: number): Promise<ForgeComment[]>;
  /**
   * Merges `commit` and no other, while the base branch is still at `baseCommit`, which it was tested with.
   * Once it has been `queued`, this only says what the merge queue has done with it.
   */
  merge(options: { number: number; commit: string; baseCommit: string; queued?: boolean }): Promise<MergeOutcome>;
  /** Takes the pull request out of the merge queue, if it is in one. */
  dequeue(number: number): Promise<void>;

  /** Open issues only. */
  listLabelledIssues(label: Label): Promise<ForgeIssue[]>;
  readIssue(number: number): Promise<ForgeIssue>;
  /** Who last added the label, and whether the issue's text may be acted on. Null if it was never added. */
  readLabelling(issue: ForgeIssue, label: Label): Promise<(Labelling & { verdict: IntakeVerdict }) | null>;
  /** Whether the label was last taken off by someone without write access, as GitHub's triage role can. */
  wasRemovedByOutsider(issue: ForgeIssue, label: Label): Promise<boolean>;
  /** From people with write access only, oldest first. */
  readComments(number: number): Promise<ForgeComment[]>;
  /** Creates those of Millwright's labels that the repository lacks. */
  ensureLabels(): Promise<void>;
  changeLabels(options: { number: number; add: Label[]; remove: Label[] }): Promise<void>;
  /** Writes Millwright's one comment on an issue or pull request, or edits it in place. */
  setStatusComment(options: { number: number; body: string }): Promise<void>;
  closeIssue(number: number): Promise<void>;
}
