import { hasMergedWork, issueAt, issuesInOrder } from "../lookup";
import type { Run } from "../state";
import { droppedWith } from "./acts";

/** What dropping the issue now does to what ships. */
export function describeDrop(run: Run, key: string): string {
  if (hasMergedWork(issueAt(run, key))) {
    const isNeeded = issuesInOrder(run).some(
      ({ contract, status }) => status !== "dropped" && contract.dependsOn.includes(key),
    );
    return `Only the unmerged work of ${key} and its open requests are dropped. The code that it merged earlier still ships${isNeeded ? ", and the issues that depend on it stay" : ""}.`;
  }
  const others = droppedWith(run, key);
  const isLeft = issuesInOrder(run).some(
    (issue) => hasMergedWork(issue) || (issue.status !== "dropped" && ![key, ...others].includes(issue.contract.key)),
  );
  const named = others.map((each) => (hasMergedWork(issueAt(run, each)) ? `the unmerged work of ${each}` : each));
  return [
    isLeft ? `The rest of the run ships without ${key}.` : `Without ${key}, the run has nothing to ship.`,
    ...(others.length > 0 ? [`These depend on it, and go too: ${named.join(", ")}.`] : []),
  ].join(" ");
}
