import { ECOSYSTEMS, looksLike } from "@/server/core/ecosystems";
import type { TestResult } from "@/server/core/gates/validation";
import { SEPARATOR, wholeUnitOf } from "./report";

const PARAMETERS = ECOSYSTEMS.flatMap(({ patterns }) => patterns.withParameter ?? []);

/** Suites and test, outermost first, without a parameter in brackets. */
export function partsOf(name: string): string[] {
  // The parameter goes first, since it may hold a separator.
  const bare = PARAMETERS.reduce((text, pattern) => text.replace(pattern, "$1"), name.trim());
  return bare.split(looksLike("subtests", bare) ? "/" : / [>›] |::/).map((part) => part.trim());
}

/** A planner writes a name as it reads it in the source: the test alone, its suite, or the runner's own form. */
export function isRetired(name: string, retires: string[]): boolean {
  if (retires.length === 0) return false;
  const parts = partsOf(name);
  return retires.some((entry) => {
    if (entry === name || entry === parts.join(" ") || entry === wholeUnitOf(name)) return true;
    if (entry.endsWith("]")) return entry.endsWith(`::${name.replaceAll(SEPARATOR, "::")}`);
    const wanted = partsOf(entry).filter((part, index) => index > 0 || !looksLike("sourcePath", part));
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

/** The tests that passed, without those that are meant to fail. */
export function workingTests(tests: readonly TestResult[] | null | undefined): string[] {
  return (tests ?? []).flatMap(({ name, status, failsAsExpected }) =>
    status === "passed" && !failsAsExpected ? name : [],
  );
}

export function tally(names: readonly string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  return counts;
}

/** The names that `left` holds more often than `right`, once each. */
export function surplus(left: string[], right: string[]): string[] {
  const counts = tally(right);
  return [...tally(left)].filter(([name, count]) => count > (counts.get(name) ?? 0)).map(([name]) => name);
}

export function countOf(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
