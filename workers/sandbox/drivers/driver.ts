import type { Readable, Writable } from "node:stream";
import { SANDBOX_HOME } from "@/server/core/ecosystems/paths";
import type { SandboxLimits } from "@/server/core/settings/service";
import type { InstalledVersions } from "@/server/core/toolchains/plan-installs";
import { guestScript } from "@/workers/sandbox/process/guest-script";

export const ROOT = "/workspace";
export const HOME = SANDBOX_HOME;
/** The repository that snapshots are made with. The workspace's `.git` is another, so no use of git there affects them. */
export const GIT_DIR = "/millwright/git";
/** Holds `DiskOptions.history`, in folders named 0, 1 and so on. */
export const HISTORY_DIR = "/millwright/history";
/** Holds `DiskOptions.tools`. A conda prefix has its own path in its files, so each stays where it was made. */
export const TOOLS_DIR = "/millwright/tools";
/** Where distributions keep servers that are on no PATH. */
export const SERVER_FOLDERS = "/usr/lib/postgresql/*/bin /usr/pgsql-*/bin";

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
  /** Stores the layered folders under `target`. The sandbox must be closed, and they must have no layers. */
  save(target: string): Promise<void>;
}

/** What `save` made of a disk with `makesTools`, and the name of the one folder in it. */
export interface ToolsLayer {
  folder: string;
  name: string;
}

export interface DiskOptions {
  /** An empty folder on the host. */
  folder: string;
  /** Folders that `save` made. The later ones lie on top. */
  layers: string[];
  /** Git object stores on the host, which the sandbox can read and never change. */
  history?: string[];
  /** The sandbox can read these and never change them. */
  tools?: ToolsLayer[];
  /** `TOOLS_DIR` is empty and can be written, and `save` stores nothing else. */
  makesTools?: boolean;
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
  /** Whether the machine or the image has this program, on the PATH or in `SERVER_FOLDERS`. */
  has(program: string): boolean;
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
