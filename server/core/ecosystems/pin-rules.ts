import { validRange } from "semver";

/** How a repository asks for a version of one program, and where that version may be had. */
export interface PinRules {
  title: string;
  program: string;
  /** What version managers, devcontainers and CI call it. */
  names: string[];
  /** The programs that need it, and the files that show a folder to. */
  calledAs: RegExp;
  markers: string[];
  /** The variable in millwright.yml that overrules the files. */
  variable: string;
  /** The files that hold nothing but its version. */
  files: string[];
  /** Whether set-up fails without the version in one of those. Otherwise the machine's is tried. */
  mustMatch: boolean;
  /** The version in a pin's first word or a folder's name. A word such as `system` holds none. */
  versionIn(word: string): string | undefined;
  /** The ranges that words such as `lts/*` and `stable` stand for. */
  channels?: [RegExp, string][];
  /** What the other files of one folder ask for. `reads` names them. */
  reads: string[];
  requestsIn(read: (path: string) => string | undefined): VersionRequest[];
  /** How many parts of a version decide whether code written for it runs. */
  significantParts: number;
  /** Whether a newer release runs what was written for an older one. */
  newerServes: boolean;
  /** The release line to come nearest to, where several would do. Without one, the newest is taken. */
  usualLine?: string;
  /** The arguments that make it print its version. */
  versionArgs: string[];
  /** Arguments with which it fails if a part that projects need is not installed. */
  completeness?: { args: string[]; parts: string };
  /** Where version managers keep their versions, from the home folder, and the names of those in /usr/bin. */
  folders: string[];
  systemNames: RegExp | null;
  /** The command to recommend for installing a version. */
  installer: string;
  conda: {
    name: string;
    /** Whether all that it depends on is another toolchain. */
    runsOnAnother?: boolean;
    /** Links to make in its prefix, each with the folder there that it leads to. */
    links?: Record<string, string>;
    env?(prefix: string, packages: string[]): Record<string, string>;
  };
}

/**
 * A `pin` names the version that the project is developed with. A `limit` says which versions can work at all.
 * Those that are `tested` are known to work, as CI's are. What a `dependency` asks for gives way to all three.
 */
export interface VersionRequest {
  kind: "pin" | "limit" | "tested" | "dependency";
  /** In npm's notation. */
  range: string;
  source: string;
  /** What stands in for a release that cannot be had. */
  substitute?: { env: Record<string, string>; note: string };
}

const LONGEST_RANGE = 200;

/** Nothing where `range` is missing or cannot be read: the tool that owns the file will say what is wrong with it. */
export function versionRequest(kind: VersionRequest["kind"], range: unknown, source: string): VersionRequest[] {
  const isRange = typeof range === "string" && range.length <= LONGEST_RANGE && range.trim() && validRange(range);
  return isRange ? [{ kind, range: range.trim(), source }] : [];
}

export function atLeast(version: unknown, source: string): VersionRequest[] {
  return typeof version === "string" ? versionRequest("limit", `>=${version}`, source) : [];
}

/** The numbers that a word starts with, as `1.22.3` in `v1.22.3-rc1`. */
export function leadingVersion(word: string): string | undefined {
  return /^v?(\d{1,4}(\.\d{1,4}){0,2})/.exec(word)?.[1];
}
