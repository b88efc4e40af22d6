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

const SEPARATOR = " > ";
const SOURCE_PATH = /^(\/.*|[^\s:]+)\.([cm]?[jt]sx?|py|rs)$/;

export function isSourcePath(text: string): boolean {
  return SOURCE_PATH.test(text);
}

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

/** Suites and test, outermost first, without a parameter in brackets. */
export function partsOf(name: string): string[] {
  const parts = /^(Test|Fuzz)\w*\/\S+$/.test(name) ? name.split("/") : name.split(/ [>›] |::/);
  return parts.map((part) => part.trim().replace(/^(test\w*)\[.*\]$/s, "$1"));
}

/** A planner writes a name as it reads it in the source: the test alone, its suite, or the runner's own form. */
export function isRetired(name: string, retires: string[]): boolean {
  if (retires.length === 0) return false;
  const parts = partsOf(name);
  return retires.some((entry) => {
    if (entry === name || entry === parts.join(" ") || entry === wholeUnitOf(name)) return true;
    if (entry.endsWith("]")) return entry.endsWith(`::${name.replaceAll(SEPARATOR, "::")}`);
    const wanted = partsOf(entry).filter((part, index) => index > 0 || !isSourcePath(part));
    if (wanted.length === 0) return false;
    if (parts.length === 1) return wanted.at(-1) === parts[0] && (wanted.length === 1 || entry.includes("::"));
    return parts.some((_, at) => wanted.every((part, index) => parts[at + index] === part));
  });
}

export function isParentOf(parent: string, child: string): boolean {
  return child.startsWith(parent + SEPARATOR) || child.startsWith(`${parent}/`);
}

export function namesWith(tests: TestResult[] | null | undefined, status: TestResult["status"]): string[] {
  return (tests ?? []).filter((test) => test.status === status).map((test) => test.name);
}

export function tally(names: string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  return counts;
}

/** The names that `left` holds more often than `right`, once each. */
export function surplus(left: string[], right: string[]): string[] {
  const counts = tally(right);
  return [...tally(left)].filter(([name, count]) => count > (counts.get(name) ?? 0)).map(([name]) => name);
}

export function mergeReports(reports: Report[]): Report {
  return {
    tests: reports.flatMap((report) => report.tests),
    problem: reports.find((report) => report.problem)?.problem ?? null,
  };
}

export function countOf(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
