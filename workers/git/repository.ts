import type { FileChange } from "@/server/core/changes/file-change";

/** Git knows this tree without storing it. */
export const EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";

/** Without any, git uses the ssh agent and credential helpers of the user who runs Millwright. */
export interface Credentials {
  /** For http and https. A function, where the token expires. */
  token?: string | (() => Promise<string>);
  /** A private deploy key without a passphrase. */
  sshKey?: string;
}

/** One issue's own change: what lies between `base` and `commit`. */
export interface Change {
  key: string;
  base: string;
  commit: string;
  message: string;
  /** A second parent, where the change settles a merge of the default branch. */
  mergeParent?: string;
}

/** The commits of a merge. `standing` is the side that was there first: the default branch, or what a change is laid on. */
export interface Sides {
  base: string;
  standing: string;
  incoming: string;
}

export interface Composed {
  /** One new commit per change, in order, on top of `onto`; `onto` itself if there are none. */
  commit: string;
  tree: string;
  /** How many of the changes that is. Those after one with a conflict or with `lockfiles` are left out. */
  laid: number;
  /** The last change did not apply. It is committed with conflict markers. */
  conflict: { key: string; files: string[] } | null;
  /** Lockfiles that both sides of the last change touched. They hold git's merge, or else the standing side. */
  lockfiles: (Sides & { paths: string[] }) | null;
}

export interface Bundle {
  commit: string;
  /** Commits that must be present before this bundle can be read. */
  requires: string[];
  bytes: Buffer;
}

export interface Tag {
  name: string;
  /** An annotated tag's own object, and otherwise its commit. */
  id: string;
  commit: string;
}

/** The history of `commit` that `since` lacks, to be written to `folder`. Tags outside that commit's history are left out. */
export interface HistoryPart {
  commit: string;
  since: string | null;
  tags: Tag[];
  folder: string;
}

/** A submodule that the worker holds. Its path is from the project's root, with one character for each byte. */
export interface Submodule {
  path: string;
  commit: string;
  /** A bare repository with that one commit. */
  gitDir: string;
}

/** What a commit only points to: the files of its submodules, and the content of its Git LFS files. */
export interface ExternalFiles {
  /** Each comes before those that are nested in it. */
  submodules: Submodule[];
  /** Where the worker holds each LFS object, by its SHA-256. */
  lfsObjects: Map<string, string>;
  /** The submodules and LFS files that could not be had, by their paths. */
  missing: { path: string; isSubmodule: boolean }[];
  /** Sentences that name what is missing, and the mend. */
  warnings: string[];
}

export interface ExternalRequest {
  commit: string;
  /** A commit of the target branch. `.gitmodules` and `.lfsconfig` are read from it, so that no coder names a host. */
  target: string;
  /** Hosts that an admin has allowed, which may have private addresses. */
  allowedHosts: string[];
}

/** The factory's own bare copy of a project's repository. It is a cache, and safe to use from many processes. */
export interface Repository {
  readonly gitDir: string;
  /** Fetches the origin's default branch, or the one named. `commit` is null where the origin has no commit yet. */
  fetch(branch?: string): Promise<{ branch: string; commit: string | null }>;
  /**
   * Fetches a branch under the name that it has now, if the origin shows that it was renamed `since`. Where it is gone,
   * `commit` is null, and `successor` is the default branch if there is one.
   */
  follow(branch: string, since: number): Promise<{ branch: string; commit: string | null; successor: string | null }>;
  /** Asks the origin for a commit that no branch need hold any more. */
  fetchCommit(commit: string): Promise<void>;
  /** Brings in what the worker lacks. What cannot be had is a warning, not an error. */
  fetchExternalFiles(request: ExternalRequest): Promise<ExternalFiles>;
  /** Asks the origin. */
  listTags(): Promise<Tag[]>;
  findMilestone(commit: string): Promise<string | null>;
  packHistory(part: HistoryPart): Promise<void>;
  has(commit: string): Promise<boolean>;
  treeOf(commit: string): Promise<string>;
  isAncestor(ancestor: string, descendant: string): Promise<boolean>;
  /** The latest commit that `commit` shares with any of the others, or null if it shares none. */
  forkPoint(commit: string, others: string[]): Promise<string | null>;
  /** The commits that were made on a branch itself since `base`, oldest first and without its merges. */
  ownChanges(branch: { base: string; head: string }): Promise<Change[]>;
  /**
   * The files in which `commit` adds to `onto` what the rewrites, each from `base` to `commit`, took out. Each comes
   * with what it would hold without that, or null if it would not exist. `head` is the run's branch before one.
   */
  findRestored(options: {
    rewrites: readonly { base: string; commit: string; head?: string }[];
    onto: string;
    commit: string;
    conflicts?: string[];
  }): Promise<Map<string, Buffer | null>>;
  listFiles(commit: string): Promise<string[]>;
  /** Missing paths are left out. */
  readFiles(commit: string, paths: string[]): Promise<Map<string, Buffer>>;
  /** As `readFiles`, decoded as UTF-8. */
  readTexts(commit: string, paths: string[]): Promise<Map<string, string>>;
  changes(from: string, to: string): Promise<FileChange[]>;
  /** A unified diff, cut at `maxBytes` on a file's boundary. */
  diff(
    from: string,
    to: string,
    options?: { paths?: string[]; context?: number; maxBytes?: number },
  ): Promise<{ text: string; cut: boolean }>;
  /** `at` is in milliseconds; the same arguments give the same commit. */
  commit(options: { tree: string; parents: string[]; message: string; at: number }): Promise<string>;
  /** A commit on `commit` in which `paths` are as they are in `from`, or gone if they aren't there. */
  withFiles(options: { commit: string; from: string; paths: string[] }): Promise<string>;
  /** The same commit with other contents in these files. Null deletes one. */
  amend(commit: string, files: Map<string, Buffer | null>): Promise<string>;
  compose(options: { onto: string; changes: Change[]; at: number }): Promise<Composed>;
  /** A merge commit with both parents. A conflict has the key `theirs`. */
  merge(options: { ours: string; theirs: string; message: string; at: number }): Promise<Composed>;
  bundle(commit: string, requires: string[]): Promise<Bundle>;
  unbundle(bundle: Bundle): Promise<void>;
  /** Creates or fast-forwards a branch at the origin. Never forces, and runs none of a local origin's hooks. */
  publish(options: { commit: string; branch: string }): Promise<void>;
  /** Deletes a branch at the origin if it holds nothing beyond `head`, and if the origin allows. */
  withdraw(options: { branch: string; head: string }): Promise<void>;
  /**
   * Fast-forwards the origin's default branch, and with it a clean checkout. A dirty checkout is left alone. A branch
   * that no longer holds `base` counts as moved, to null if it is gone. Without `base`, the branch may be created.
   */
  advanceDefault(options: {
    commit: string;
    branch: string;
    base?: string;
  }): Promise<
    | { outcome: "merged" }
    | { outcome: "moved"; commit: string | null }
    | { outcome: "manual"; reason: string; command: string }
  >;
}
