import type { Coverage } from "@/server/core/gates/reports/read-coverage";
import type { Proof } from "@/server/core/gates/validation";

/** The numbers of the lines that differ in the new text, by path, from a diff without context. */
export function addedLinesOf(diff: string): Map<string, number[]> {
  const added = new Map<string, number[]>();
  for (const section of diff.split(/^diff --git /m)) {
    const path = /^\+\+\+ "?b\/(.*?)"?\t?$/m.exec(section)?.[1];
    if (!path) continue;
    const hunks = [...section.matchAll(/^@@ -\S+ \+(\d+)(?:,(\d+))? @@/gm)];
    const lines = hunks.flatMap(([, start, count = 1]) =>
      Array.from({ length: Number(count) }, (_, at) => Number(start) + at),
    );
    added.set(path, lines);
  }
  return added;
}

/** Only lines that hold code count. `unmeasured` are the files that no report mentions. */
export function measureCoverage(
  added: Map<string, number[]>,
  reports: Coverage[],
): { coverage: NonNullable<Proof["coverage"]>; unmeasured: string[] } {
  const coverage: NonNullable<Proof["coverage"]> = { covered: 0, changed: 0, uncovered: [] };
  const unmeasured: string[] = [];
  for (const [file, lines] of added) {
    const entries = reports.flatMap((report) => report[file] ?? []);
    if (entries.length === 0 && lines.length > 0) unmeasured.push(file);
    const ran = new Set(entries.flatMap((entry) => entry.ran));
    const missed = new Set(entries.flatMap((entry) => entry.missed));
    const covered = lines.filter((line) => ran.has(line));
    const uncovered = lines.filter((line) => missed.has(line) && !ran.has(line));
    coverage.covered += covered.length;
    coverage.changed += covered.length + uncovered.length;
    if (uncovered.length > 0) coverage.uncovered.push({ file, lines: uncovered });
  }
  return { coverage, unmeasured };
}
