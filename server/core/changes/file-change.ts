/** One path that differs between two commits. A rename is a deletion and an addition, so both sides are checked. */
export interface FileChange {
  path: string;
  status: "added" | "modified" | "deleted";
  /** The blob after the change, null for a deletion. */
  blob: string | null;
  /** Lines; both 0 for a binary file. */
  added: number;
  removed: number;
}
