import type { FileChange } from "@/server/core/file-change";

/** Git knows this tree without storing it. */
export const EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";

/** Without any, git uses the ssh agent and credential helpers of the user who runs Millwright. */
export interface Credentials {
  /** For http and https. A function, where the token expires. */
  token?: string | (() => Promise<string>);
  username?: string;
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

export interface Composed {
  /** One new commit per change, in order, on top of `onto`; `onto` itself if there are none. */
  commit: string;
  tree: string;
  /** The first change that did not apply. It is committed with conflict markers, and later ones are left out. */
  conflict: { key: string; files: string[] } | null;
  /** Lockfiles that both sides changed. They hold `onto`'s side, never a merge of text, and need regenerating. */
  staleLockfiles: string[];
}

export interface Bundle {
  commit: string;
  /** Commits that must be present before this bundle can be read. */
  requires: string[];
  bytes: Buffer;
}

/** The factory's own bare copy of a project's repository. It is a cache, and safe to use from many processes. */
export interface Repository {
  readonly gitDir: string;
  /** Fetches the origin's default branch, or the one named. `commit` is null where the origin has no commit yet. */
  fetch(branch?: string): Promise<{ branch: string; commit: string | null }>;
  has(commit: string): Promise<boolean>;
  treeOf(commit: string): Promise<string>;
  isAncestor(ancestor: string, descendant: string): Promise<boolean>;
  listFiles(commit: string): Promise<string[]>;
  /** Missing paths are left out. */
  readFiles(commit: string, paths: string[]): Promise<Map<string, Buffer>>;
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
  compose(options: { onto: string; changes: Change[]; at: number }): Promise<Composed>;
  /** A merge commit with both parents. A conflict has the key `theirs`. */
  merge(options: { ours: string; theirs: string; message: string; at: number }): Promise<Composed>;
  bundle(commit: string, requires: string[]): Promise<Bundle>;
  unbundle(bundle: Bundle): Promise<void>;
  /** Creates or fast-forwards a branch at the origin. Never forces, and runs none of a local origin's hooks. */
  publish(options: { commit: string; branch: string }): Promise<void>;
  /** Fast-forwards the origin's default branch, and with it a clean checkout. A dirty checkout is left alone. */
  advanceDefault(options: {
    commit: string;
    branch: string;
  }): Promise<
    | { outcome: "merged" }
    | { outcome: "moved"; commit: string }
    | { outcome: "manual"; reason: string; command: string }
  >;
}
