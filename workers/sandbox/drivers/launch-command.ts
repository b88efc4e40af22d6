import { join } from "node:path";

/** No account has this id, so no service on the host can reach a sandbox's processes or files. */
export const UNPRIVILEGED_ID = 64_242;

/** A path on the host, within a folder whose parents may be closed to other users. */
export interface HostPath {
  folder: string;
  name: string;
}
export type BubblewrapArgument = string | HostPath;

export function workerIsRoot(): boolean {
  return process.getuid?.() === 0;
}

/**
 * The arguments for `bwrap`. Run by root it would leave `/proc/sys` writable and ignore process limits, so root starts
 * it as an unprivileged user. That user cannot enter a folder such as `/root`; an outer `bwrap` therefore first
 * mounts each source where it can, in a mount namespace that nothing else on the host sees. So it does with `program`,
 * the inner `bwrap`, if that is not the system's.
 */
export function launchCommand(program: BubblewrapArgument, sandbox: BubblewrapArgument[]): string[] {
  const resolved = (place: (folder: string) => string): string[] =>
    [program, ...sandbox].map((argument) =>
      typeof argument === "string" ? argument : join(place(argument.folder), argument.name),
    );
  if (!workerIsRoot()) return resolved((folder) => folder).slice(1);

  const folders = [
    ...new Set([program, ...sandbox].flatMap((argument) => (typeof argument === "string" ? [] : argument.folder))),
  ];
  const staged = (folder: string): string => `/sys/${folders.indexOf(folder)}`;
  return [
    ...["--die-with-parent", "--dev-bind", "/", "/", "--tmpfs", "/sys"],
    ...folders.flatMap((folder) => ["--bind", folder, staged(folder)]),
    ...["setpriv", `--reuid=${UNPRIVILEGED_ID}`, `--regid=${UNPRIVILEGED_ID}`, "--clear-groups", "--inh-caps=-all"],
    ...resolved(staged),
  ];
}
