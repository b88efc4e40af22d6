import { listOf } from "@/server/core/gates/judging/judge-run";
import type { CheckEvent, RepositoryCheck } from "./check-repository";

const MAX_LINE = 10_000;

/** Gates run side by side, so each whole line gets its gate's name. */
export function checkPrinter(write: (text: string) => void): (event: CheckEvent) => void {
  const unfinished = new Map<string, string>();
  const print = (text: string): void => write(`${text}\n`);
  return (event) => {
    if (event.type === "warning") print(`Warning: ${event.message}`);
    if (event.type === "settings") {
      const { setup, prepare, gates } = event.settings;
      print(`Checking ${event.branch} at ${event.commit.slice(0, 10)}; uncommitted changes are not part of it.`);
      for (const [step, command] of Object.entries({ setup, prepare })) if (command) print(`  ${step}: ${command}`);
      for (const { name, run, kind } of gates)
        print(`  ${event.proposed ? "proposed gate" : "gate"} ${name}: ${run ?? kind}`);
    }
    if (event.type === "output") {
      const label = event.gate ?? "setup";
      const lines = ((unfinished.get(label) ?? "") + event.text).split("\n");
      unfinished.set(label, (lines.at(-1) as string).length > MAX_LINE ? "" : (lines.pop() as string));
      if (lines.length > 0) print(lines.map((line) => `[${label}] ${line}`).join("\n"));
    }
    if (event.type === "result") {
      const rest = unfinished.get(event.result.gate);
      if (rest) print(`[${event.result.gate}] ${rest}`);
    }
  };
}

export function describeCheck({ passed, results, dropped, problems, alreadyRed }: RepositoryCheck): string {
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
  if (!passed && notes.length === dropped.length)
    notes.push("No gate had anything to check. Add one to millwright.yml.");
  if (problems.some(({ kind }) => kind === "cannot-run"))
    notes.push("To look around in the sandbox, run `millwright check` with --shell.");
  return `${["", ...rows].join("\n")}\n\n${[...notes, passed ? "The check passed." : "The check failed."].join("\n\n")}\n`;
}
