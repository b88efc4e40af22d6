import { listOf } from "@/server/core/proof/judge-run";
import { type CheckEvent, checkRepository, type RepositoryCheck, readHead } from "@/workers/gates/check-repository";
import { openRepository } from "@/workers/git/open-repository";
import type { Repository } from "@/workers/git/repository";
import { resolveOrigin } from "@/workers/git/resolve-origin";
import { openWorkspace } from "@/workers/sandbox/open-workspace";
import { withInterruption } from "../instance/interruption";

const MAX_LINE = 10_000;

/** `millwright check`. Output streams to standard error, and the verdict goes to standard output. */
export async function check(options: { repo: string; shell?: boolean }): Promise<number> {
  const repository = await openRepository({ origin: resolveOrigin(options.repo).origin });
  return withInterruption(async (interrupted) => {
    const stop = new AbortController();
    void interrupted.then((reason) => stop.abort(reason));
    if (options.shell) return openShell(repository, stop.signal);
    const found = await checkRepository({ repository, signal: stop.signal, onEvent: printer() });
    process.stdout.write(describe(found));
    return found.passed ? 0 : 1;
  });
}

async function openShell(repository: Repository, signal: AbortSignal): Promise<number> {
  const { stdin: input, stdout: output, stderr } = process;
  const { commit, settings } = await readHead(repository);
  const onSetupOutput = (text: string): void => void stderr.write(text);
  const workspace = await openWorkspace({ repository, commit, settings, access: "write", signal, onSetupOutput });
  try {
    if (workspace.setupFailure)
      stderr.write(`\`${workspace.setupFailure.step}\` failed:\n${workspace.setupFailure.output.slice(-2_000)}\n`);
    stderr.write("This is a gate's sandbox, with no network. Nothing done here is kept. Type exit to leave.\n");
    if (input.isTTY) input.setRawMode(true);
    return await workspace.shell({ input, output, columns: output.columns ?? 80, rows: output.rows ?? 24 });
  } finally {
    if (input.isTTY) input.setRawMode(false);
    await workspace.close();
  }
}

/** Gates run side by side, so each whole line gets its gate's name. */
function printer(): (event: CheckEvent) => void {
  const unfinished = new Map<string, string>();
  const print = (text: string): void => void process.stderr.write(`${text}\n`);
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

function describe({ passed, results, dropped, problems, alreadyRed }: RepositoryCheck): string {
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
  if (problems.some(({ kind }) => kind === "cannot-run")) notes.push("To look around in the sandbox, add --shell.");
  return `${["", ...rows].join("\n")}\n\n${[...notes, passed ? "The check passed." : "The check failed."].join("\n\n")}\n`;
}
