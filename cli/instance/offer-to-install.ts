import { createInterface } from "node:readline/promises";
import { execa } from "execa";
import { messageOf } from "@/server/core/errors";
import { gitProblem, installCommand, isOnPath } from "@/server/platform/system-packages";
import { findBinaries } from "./postgres/find-binaries";

export type Prerequisite = "git" | "postgres" | "bubblewrap" | "perl";

function isInstalled(name: Prerequisite): boolean {
  if (name !== "postgres") return isOnPath(name === "bubblewrap" ? "bwrap" : name);
  try {
    return Boolean(findBinaries());
  } catch {
    return false;
  }
}

async function agrees(question: string): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(`${question} [y/N] `).catch(() => "");
  terminal.close();
  return /^y/i.test(answer.trim());
}

/** Runs a command that has just been shown, if there is a person to ask who may run it, and they agree. Says whether it ran. */
async function offerToRun(command: string, question: string): Promise<boolean> {
  const mayRun = !command.startsWith("sudo") || isOnPath("sudo");
  if (!process.stdin.isTTY || !mayRun || !(await agrees(question))) return false;
  await execa(command, { shell: true, stdio: "inherit", reject: false });
  return true;
}

/** Offers to install the system's packages or, with nobody to ask, prints the command. */
export async function offerPackages(missing: string[]): Promise<void> {
  if (missing.length === 0) return;
  const command = installCommand(missing);
  console.error(`Not installed: ${missing.join(", ")}. This installs what is missing:\n\n  ${command}\n`);
  await offerToRun(command, "Run it now?");
}

export function offerToInstall(wanted: Prerequisite[]): Promise<void> {
  return offerPackages(wanted.filter((name) => !isInstalled(name)));
}

/** Tries git and the sandbox, and says what to do if either fails. A fix that is one command is offered. Says whether both work. */
export async function tryMachine({ needsSandbox = true } = {}): Promise<boolean> {
  const oldGit = gitProblem();
  if (oldGit) console.error(oldGit);
  if (!needsSandbox) return !oldGit;
  const { checkSandbox } = await import("@/workers/sandbox/check-sandbox");
  const findProblem = (): Promise<{ command?: string } | null> =>
    checkSandbox().then(
      () => null,
      (error) => {
        console.error(messageOf(error));
        return error;
      },
    );
  let problem = await findProblem();
  if (problem?.command && (await offerToRun(problem.command, "Run that command now?"))) {
    problem = await findProblem();
    if (!problem) console.error("The sandbox works now.");
  }
  return !oldGit && !problem;
}
