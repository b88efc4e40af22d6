import type { Readable, Writable } from "node:stream";
import { SANDBOX_HOME } from "@/server/core/ecosystems/paths";
import type { SandboxLimits } from "@/server/core/settings/service";
import { guestScript } from "@/workers/sandbox/process/guest-script";
import type { InstalledVersions } from "./match-version";

export const ROOT = "/workspace";
export const HOME = SANDBOX_HOME;
/** The repository that snapshots are made with. The workspace's `.git` is another, so no use of git there affects them. */
export const GIT_DIR = "/millwright/git";
/** Holds `DiskOptions.history`, in folders named 0, 1 and so on. */
export const HISTORY_DIR = "/millwright/history";

/** The folders that layers fill, and where a sandbox has them. */
export const LAYERED_FOLDERS = { workspace: ROOT, home: HOME, reference: "/reference" } as const;
export type LayeredFolder = keyof typeof LAYERED_FOLDERS;

/** A started guest/supervisor.pl. */
export interface Supervisor {
  input: Writable;
  output: Readable;
  /** Resolves, with what the driver printed, once the sandbox is gone. */
  ended: Promise<string>;
  kill(): void;
}

/** One workspace's files. They outlast a sandbox, so that a second can be started on them with fewer rights. */
export interface Disk {
  start(readOnly: LayeredFolder[]): Promise<Supervisor>;
  /** Stores the layered folders under `target`. Only for a disk without layers, whose sandbox is closed. */
  save(target: string): Promise<void>;
}

export interface DiskOptions {
  /** An empty folder on the host. */
  folder: string;
  /** Folders that `save` made. The later ones lie on top. */
  layers: string[];
  /** Git object stores on the host, which the sandbox can read and never change. */
  history?: string[];
  limits: SandboxLimits;
}

/** A way to run sandboxes, with its toolchains chosen. */
export interface Driver {
  readonly name: string;
  /** Whether layers are copied into each disk, and not laid under it. */
  readonly copiesLayers: boolean;
  /** Changes when the toolchains do. */
  readonly key: string;
  /** PATH, and whatever else the toolchains need. */
  readonly env: Record<string, string>;
  /** The version of each toolchain that was asked for, if there is any. */
  readonly versions: InstalledVersions;
  createDisk(options: DiskOptions): Promise<Disk>;
}

/** The kernel counts threads as well, so its limit lies far above the watchdog's. */
export function taskLimit(limits: SandboxLimits): number {
  return 4 * limits.processes + 256;
}

export function supervisorCommand(options: {
  arch: string;
  limits: SandboxLimits;
  /** Only with a user namespace of its own does a sandbox have its own count of tasks to limit. */
  hasOwnUsers: boolean;
  /** Where the sandbox can measure what it has written. */
  diskPaths: string[];
}): string[] {
  const { memoryMb, processes, diskMb } = options.limits;
  const program = guestScript("supervisor.pl") + guestScript("watchdog.pl");
  const tasks = options.hasOwnUsers ? taskLimit(options.limits) : 0;
  const limits = [memoryMb * 2 ** 20, processes, tasks, diskMb * 2 ** 20].map(String);
  return ["perl", "-e", program, options.arch, ...limits, ...options.diskPaths];
}
