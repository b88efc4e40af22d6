import type { Baseline, Survey } from "./state";

/**
 * A gate that was signed in an earlier run is never left out as a proposed one is, unless it may need the work of a
 * run that has not merged.
 */
export function judgeKeptGates<Found extends Pick<Baseline, "dropped" | "problems">>(
  found: Found,
  { kept }: Pick<Survey, "kept">,
): Found {
  if (!kept) return found;
  const failing = [...found.dropped, ...found.problems].map(({ gate }) => gate);
  const unproven = kept.unproven.filter((gate) => failing.includes(gate));
  const isKept = ({ gate }: { gate: string }): boolean => kept.from[`gate:${gate}`] !== undefined;
  const red = found.dropped.filter(isKept).map(({ gate, reason }) => ({
    gate,
    kind: "red" as const,
    message: `Gate "${gate}" is kept from an earlier run. ${reason}\nFix that first, or change the gate in the plan.`,
  }));
  const waiting = unproven.map((gate) => ({
    gate,
    reason: `It does not pass on the base, and the run that added it, "${kept.from[`gate:${gate}`]?.title}", has not merged.`,
  }));
  return {
    ...found,
    dropped: [...found.dropped.filter((each) => !isKept(each)), ...waiting],
    problems: [...found.problems, ...red].filter(({ gate }) => gate === null || !unproven.includes(gate)),
  };
}
