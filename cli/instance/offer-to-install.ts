import { spawnSync } from "node:child_process";
import { createInterface } from "node:readline/promises";
import { findBinaries } from "./postgres/find-binaries";
import { installCommand, isOnPath, type Prerequisite } from "./system-packages";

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

/** Offers to install what is missing or, with nobody to ask, prints the command. Says whether all is there now. */
export async function offerToInstall(wanted: Prerequisite[]): Promise<boolean> {
  const missing = wanted.filter((name) => !isInstalled(name));
  if (missing.length === 0) return true;
  const command = installCommand(missing);
  console.error(`Not installed: ${missing.join(", ")}. This installs what is missing:\n\n  ${command}\n`);
  const mayInstall = !command.startsWith("sudo") || isOnPath("sudo");
  if (process.stdin.isTTY && mayInstall && (await agrees("Run it now?"))) {
    spawnSync(command, { shell: true, stdio: "inherit" });
  }
  return missing.every(isInstalled);
}
