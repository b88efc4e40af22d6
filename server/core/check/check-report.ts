import type { UngatedCheck } from "@/server/core/ci/ungated-check";
import type { TestFileCount } from "@/server/core/gates/reports/test-file-count";
import type { GateVerdict } from "@/server/core/gates/validation";
import type { RepoSettings } from "@/server/core/settings/repo-settings";
import type { BaseProblem, Cause } from "./cause";

/** Only a check that has not ended has these. */
type Unfinished = "waiting" | "running";

export interface CheckedGate {
  name: string;
  /** `red`: a lint or type gate that runs keep, and fail only on new errors. `dropped`: one that runs leave out. */
  status: GateVerdict["status"] | "red" | "dropped" | Unfinished;
  summary: string;
  /** It is meant to run tests. */
  isTest: boolean;
  /** Null where it has no report. */
  tests: GateVerdict["counts"];
  /** How many of those have a name of their own, and do not stand for a whole file or package. */
  namedTests: number;
  redTests: string[];
  /** For a `red` gate, how many errors it has. */
  errors: number | null;
  /** Why it is red, was dropped or has red tests, where that is known. A gate that is a problem has its cause there. */
  cause: Cause | null;
  /** It had passed on the same tree before, and did not run again. */
  cached: boolean;
  /** From when it had a slot, so any wait for set-up counts. */
  seconds: number;
}

/** What `millwright check` found. `--json` prints it, so its names are kept. */
export interface CheckReport {
  /** Set-up worked, at least one gate passed, and none that a run would use is red. */
  passed: boolean;
  /** Why the check could not be made, or was cut short. */
  error: string | null;
  branch: string | null;
  commit: string | null;
  settings: RepoSettings | null;
  /** The gates were proposed from the repository's files. */
  proposed: boolean;
  /** The programs that the sandbox has before set-up, such as `node 22.12.0`. */
  toolchains: string[];
  /** `setup`, `prepare` and the services. It waits for the toolchains, and is skipped if they cannot be installed. */
  setup: "passed" | "failed" | "skipped" | Unfinished;
  gates: CheckedGate[];
  /** Null where no gate ran. */
  testFiles: TestFileCount | null;
  /** The checks of the project's CI that no gate runs. */
  ungated: UngatedCheck[];
  problems: BaseProblem[];
  warnings: string[];
  refusedHosts: string[];
  seconds: number;
  /** Null where no gate ran. */
  secondsToFirstResult: number | null;
}

export function emptyReport(): CheckReport {
  return {
    passed: false,
    error: null,
    branch: null,
    commit: null,
    settings: null,
    proposed: false,
    toolchains: [],
    setup: "skipped",
    gates: [],
    testFiles: null,
    ungated: [],
    problems: [],
    warnings: [],
    refusedHosts: [],
    seconds: 0,
    secondsToFirstResult: null,
  };
}

export function toSeconds(ms: number): number {
  return Math.round(ms / 100) / 10;
}
