import { listOf } from "@/server/core/gates/judging/judge-run";
import type { BaseCheck } from "./check-base";
import type { GateResult } from "./gate-host";

export interface RepositoryCheck {
  /** Set-up worked, at least one gate passed, and none that a run would use is red. */
  passed: boolean;
  text: string;
}

export function describeCheck({ dropped, problems, alreadyRed }: BaseCheck, results: GateResult[]): RepositoryCheck {
  const isClean = problems.length === 0 && Object.keys(alreadyRed).length === 0;
  const passed = isClean && results.some(({ status }) => status === "passed");
  const width = Math.max(...results.map(({ gate }) => gate.length));
  const rows = results
    .toSorted((left, right) => left.gate.localeCompare(right.gate))
    .map(({ gate, status, summary }) => {
      const shown = dropped.some((each) => each.gate === gate) ? "dropped" : status;
      return `${shown.padEnd(8)} ${gate.padEnd(width)}  ${summary}`;
    });
  const notes = [
    ...dropped.map(({ gate }) => `The proposed gate "${gate}" does not pass here, so runs will leave it out.`),
    ...Object.entries(alreadyRed).map(
      ([gate, names]) =>
        `Gate "${gate}" has red tests: ${listOf(names)}. A run would list them in its plan as already red.`,
    ),
    ...problems.map(({ message }) => message),
  ];
  if (isClean && !passed) notes.push("No gate had anything to check. Add one to millwright.yml.");
  if (problems.some(({ kind }) => kind === "cannot-run"))
    notes.push("To look around in the sandbox, run `millwright check` with --shell.");
  notes.push(passed ? "The check passed." : "The check failed.");
  return { passed, text: `${["", ...rows].join("\n")}\n\n${notes.join("\n\n")}\n` };
}
