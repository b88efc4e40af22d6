import type { TestResult } from "@/server/core/gates/validation";

export interface ReportedTest extends TestResult {
  /** What the runner said about a failure, verbatim. */
  detail?: string;
}

export interface Report {
  tests: ReportedTest[];
  /** Why the report cannot be trusted to be whole. It completes the sentence "The test report ...". */
  problem: string | null;
}

export const MISSING: Report = { tests: [], problem: "is missing" };

export const SEPARATOR = " > ";

export function joinName(parts: string[]): string {
  return parts.join(SEPARATOR).replace(/\s+/g, " ").trim().slice(0, 1_000) || "(unnamed)";
}

/** Runners report a file or a package as one test when it fails to load, or is a plain script. */
export function wholeName(unit: "file" | "package", path: string): string {
  return `(${unit}) ${path}`;
}

export function wholeUnitOf(name: string): string | null {
  return /^\((?:file|package)\) (.+)$/.exec(name)?.[1] ?? null;
}

export function relativeTo(root: string, path: string): string {
  return path.startsWith(`${root}/`) ? path.slice(root.length + 1) : path.replace(/^\.\//, "");
}

export function mergeReports(reports: Report[]): Report {
  return {
    tests: reports.flatMap((report) => report.tests),
    problem: reports.find((report) => report.problem)?.problem ?? null,
  };
}
