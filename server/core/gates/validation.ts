export interface TestResult {
  /** Without the file's path, so that a moved file loses no test. Names can repeat. */
  name: string;
  status: "passed" | "failed" | "skipped";
  file?: string;
  /** Its runner passes it because its body fails, so it shows nothing to work. */
  failsAsExpected?: true;
}

/** Test names by gate. */
export type TestNames = Record<string, string[]>;

/** The messages of a lint or type check, by file. */
export type KnownErrors = { file: string; messages: string[] }[];

/** The errors of one lint or type gate on a commit of the target branch. */
export interface RedCheck {
  gate: string;
  errors: KnownErrors;
  commit?: string;
}

/** What the gates did on the base, and so is no fault of a later commit. Runs that 0.1.0 began have none of it. */
export interface BaseFacts {
  /** Reports and scratch files that the gates wrote. */
  written?: string[];
  /** Tracked files that `prepare` rewrote. */
  regenerated?: string[];
  /** By gate, the steps that failed where its command ignores their exit code. */
  ignoredSteps?: Record<string, string[]>;
  /** The files of the tests that were red, where their runners name them. */
  redFiles?: { name: string; file: string }[];
  /** The lint and type gates that were red. Each fails only on errors beyond these. */
  redChecks?: RedCheck[];
}

/** What one gate showed on one commit. `error` means that it could not run or its report could not be read. */
export interface GateVerdict {
  gate: string;
  purpose: "gate" | "red-proof" | "old-tests" | "held-out";
  commit: string;
  tree: string;
  status: "passed" | "failed" | "error" | "skipped";
  /** One line for a person. */
  summary: string;
  /** What goes back to a coder, verbatim and at most 16 KB; null unless failed or error. */
  failure: string | null;
  counts: { passed: number; failed: number; skipped: number } | null;
  /** Each list holds at most 200 names. */
  failedTests: string[];
  flakyTests: string[];
  lostTests: string[];
  cached: boolean;
  durationMs: number;
}

/** A verdict in the log. Its bulky parts are blobs, named by hash. */
export interface Validation extends GateVerdict {
  /** From 1, across the run. */
  number: number;
  at: number;
  log: string | null;
  tests: string | null;
  screenshots: { name: string; blob: string }[];
}

/** What the factory could show about one change, beyond its gates. */
export interface Proof {
  red: {
    /** `weak`: on the base the tests did not load, or stopped at a missing name. It has no names where the gate gives none. */
    status: "proven" | "weak" | "missing" | "not-checked" | "not-needed";
    /** Red on the base's code and green on the commit. */
    tests: string[];
    /** Beside proven ones, those that are weak. */
    unloaded?: string[];
  };
  coverage: { covered: number; changed: number; uncovered: { file: string; lines: number[] }[] } | null;
  newDependencies: string[];
  /** A sentence for each thing that was not checked, and why. */
  notChecked: string[];
}

/** Blobs of test results, by gate. */
export type TestBlobs = Record<string, string>;
