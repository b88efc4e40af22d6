import { readdirSync, readFileSync } from "node:fs";

/** Empty once the process has gone. */
function readProc(pid: number, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, "utf8");
  } catch {
    return "";
  }
}

export function commandOf(pid: number): string {
  return readProc(pid, "cmdline").replaceAll("\0", " ");
}

export function childrenOf(pid: number | undefined): number[] {
  return pid ? readProc(pid, `task/${pid}/children`).split(" ").filter(Boolean).map(Number) : [];
}

/** The processes of sandboxes whose files are under `folder`, whoever their parent is now. */
export function sandboxProcesses(folder: string): number[] {
  const isInside = (pid: number): boolean =>
    readProc(pid, "mountinfo")
      .split("\n")
      .some((mount) => mount.includes(" /millwright/disk ") && mount.includes(folder));
  const isLauncher = (pid: number): boolean => /^bwrap /.test(commandOf(pid)) && commandOf(pid).includes(folder);
  return readdirSync("/proc")
    .map(Number)
    .filter((pid) => pid > 0 && (isLauncher(pid) || isInside(pid)));
}
