import { quote } from "@/server/core/text/quote";

/** What an origin holds at one moment. */
interface Branches {
  tips: Map<string, string>;
  defaultBranch: string;
  /** What the origin itself names as its default. `defaultBranch` may be only a guess. */
  declared?: string;
}

/** The origin, whether a folder on this machine or a server. */
export interface Remote {
  readonly origin: string;
  readBranches(): Promise<Branches>;
  /** A line for each tag, and one more for the commit of each annotated tag. */
  listTags(): Promise<string>;
  download(gitDir: string, ...ids: string[]): Promise<void>;
  /**
   * Moves a branch forward from its tip in `branches`, and throws if it has moved since.
   * Returns what a person must do instead, where the branch cannot be moved for them.
   */
  push(options: {
    gitDir: string;
    commit: string;
    branch: string;
    branches: Branches;
    updateCheckout: boolean;
  }): Promise<Obstacle | null>;
  /** Deletes a branch that is still at `tip`. One that is in use or protected stays. */
  remove(options: { gitDir: string; branch: string; tip: string }): Promise<void>;
  /** The branch that the origin remembers as having lost this name at or after that time. */
  findRenamed?(branch: string, since: number): Promise<string | undefined>;
}

/** A bare copy, and the origin that it copies. */
export interface BareCopy {
  gitDir: string;
  remote: Remote;
}

export interface Obstacle {
  reason: string;
  command: string;
}

/** Stands for the branch in a checkout that has none, such as a clone of a tag. */
export const DETACHED = "HEAD";

export const FETCH_FLAGS = [
  "--quiet",
  "--keep",
  "--no-tags",
  "--no-write-fetch-head",
  "--no-recurse-submodules",
  "--update-shallow",
  "--stdin",
];

const USUAL_DEFAULTS = ["main", "master", "trunk"];

export function isRunBranch(branch: string): boolean {
  return branch.startsWith("millwright/");
}

export function isEmpty({ tips }: Branches): boolean {
  return [...tips.keys()].every(isRunBranch);
}

/** `declared` is what the repository says its default is; `current` only happens to be checked out. */
export function chooseDefault(options: { names: string[]; declared?: string; current?: string }): string | undefined {
  const { declared, current } = options;
  const names = options.names.filter((name) => !isRunBranch(name));
  const usualCurrent = USUAL_DEFAULTS.find((name) => name === current);
  const candidates = [declared, usualCurrent, ...USUAL_DEFAULTS, "develop", current];
  return candidates.find((name) => name && names.includes(name)) ?? names[0];
}

export function shellCommand(...words: string[]): string {
  return words.map(quote).join(" ");
}

/** The line in which git says what went wrong, without its advice. */
export function gist(stderr: string): string {
  const lines = stderr.split(/[\r\n]+/).filter((line) => line.trim() && !/^(hint:|warning:|Cloning|To )/i.test(line));
  return (lines[0] ?? "no reason given")
    .replace(/^(fatal|error|remote): /, "")
    .trim()
    .replace(/\.$/, "")
    .slice(0, 300);
}
