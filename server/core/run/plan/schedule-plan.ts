import { exclusivePatternsOf, indexFiles, overlap } from "@/server/core/claims/overlap";
import type { Contract } from "./contract";
import type { Schedule } from "./state";

type Edges = Map<string, string[]>;

/** The length of the longest chain that starts at each key. `order` has every issue after those that it waits for. */
function chainLengths(order: readonly Contract[], after: Edges): Map<string, number> {
  const chain = new Map(order.map(({ key }) => [key, 1]));
  for (const { key } of order.toReversed()) {
    for (const earlier of after.get(key) ?? []) {
      chain.set(earlier, Math.max(chain.get(earlier) ?? 1, (chain.get(key) ?? 1) + 1));
    }
  }
  return chain;
}

/** Dependency order, taking the best of the ready issues each time. Issues on a cycle are left out. */
export function dependencyOrder(issues: readonly Contract[], rank: (issue: Contract) => number = () => 0): Contract[] {
  const placed = new Map<string, Contract>();
  const left = issues.toSorted((a, b) => rank(b) - rank(a));
  for (;;) {
    const index = left.findIndex((issue) => issue.dependsOn.every((key) => placed.has(key)));
    if (index < 0) return [...placed.values()];
    for (const issue of left.splice(index, 1)) placed.set(issue.key, issue);
  }
}

/** Longest remaining chain first, within priority. */
export function rankOf(priority: number, chain: number): number {
  return priority * 1000 + chain;
}

/** The plan must have passed `checkPlan`. */
export function schedulePlan({ issues, files }: { issues: readonly Contract[]; files: readonly string[] }): Schedule {
  const dependencies: Edges = new Map(issues.map((issue) => [issue.key, issue.dependsOn]));
  const lengths = chainLengths(dependencyOrder(issues), dependencies);
  const repository = indexFiles(files);
  const rank = (issue: Contract): number => rankOf(issue.priority, lengths.get(issue.key) ?? 1);
  const ordered = dependencyOrder(issues, rank).map((issue) => ({
    ...issue,
    patterns: exclusivePatternsOf(issue.claims, repository),
  }));
  const after: Edges = new Map(
    ordered.map((issue, index) => [
      issue.key,
      ordered
        .slice(0, index)
        .filter((earlier) => issue.dependsOn.includes(earlier.key) || overlap(earlier.patterns, issue.patterns))
        .map(({ key }) => key),
    ]),
  );
  const order = ordered.map(({ key }) => key);
  const chain = chainLengths(ordered, after);
  const criticalPath: string[] = [];
  for (let length = Math.max(...chain.values()); length > 0; length--) {
    const previous = criticalPath.at(-1);
    const next = order.find((key) => chain.get(key) === length && (!previous || after.get(key)?.includes(previous)));
    if (next) criticalPath.push(next);
  }
  return { order, after: Object.fromEntries(after), chain: Object.fromEntries(chain), criticalPath };
}
