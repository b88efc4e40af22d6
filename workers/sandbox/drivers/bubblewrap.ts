import { execFile, spawn } from "node:child_process";
import { chownSync, existsSync, mkdirSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { promisify } from "node:util";
import { MillwrightError } from "@/server/core/errors";
import type { WantedVersions } from "@/server/core/toolchains/choose-version";
import {
  type Disk,
  type DiskOptions,
  type Driver,
  GIT_DIR,
  HISTORY_DIR,
  HOME,
  LAYERED_FOLDERS,
  type LayeredFolder,
  ROOT,
  type Supervisor,
  supervisorCommand,
  TOOLS_DIR,
} from "./driver";
import { findToolchains, isSystem, onPath, type Toolchains } from "./find-toolchains";
import { type BubblewrapArgument, type HostPath, launchCommand, UNPRIVILEGED_ID, workerIsRoot } from "./launch-command";
import { systemMounts } from "./system-mounts";

const ISOLATION = [
  ...["--unshare-all", "--unshare-user", "--disable-userns", "--die-with-parent", "--new-session", "--as-pid-1"],
  ...["--cap-drop", "ALL", "--clearenv", "--uid", "1000", "--gid", "1000", "--hostname", "sandbox"],
];
const OWN_ETC = {
  passwd: `root:x:0:0::/root:/bin/false\nsandbox:x:1000:1000::${HOME}:/bin/bash\nnobody:x:65534:65534::/:/bin/false\n`,
  group: "root:x:0:\nsandbox:x:1000:\nnogroup:x:65534:\n",
  hosts: "127.0.0.1 localhost sandbox\n::1 localhost\n",
  // No server answers there. Without the file, some resolvers crash instead of finding themselves offline.
  "resolv.conf": "nameserver 127.0.0.1\noptions timeout:1 attempts:1\n",
};
const DISK_VIEW = "/millwright/disk";
const FOLDERS = Object.keys(LAYERED_FOLDERS) as LayeredFolder[];

/** `copiesLayers` is for hosts without overlays: bubblewrap before 0.11, or a home on a file system that has none. */
export async function bubblewrapDriver(wanted: WantedVersions, copiesLayers: boolean): Promise<Driver> {
  const toolchains = await findToolchains(wanted);
  return {
    name: "bubblewrap",
    copiesLayers,
    key: toolchains.key,
    env: toolchains.env,
    versions: toolchains.versions,
    has: toolchains.has,
    async createDisk(options) {
      const { folder, layers } = options;
      const disk = createDisk({ ...options, layers: copiesLayers ? [] : layers }, toolchains);
      if (copiesLayers) await copyLayers(layers, join(folder, "disk"));
      return disk;
    },
  };
}

async function copyLayers(layers: string[], disk: string): Promise<void> {
  for (const layer of layers) {
    const sources = FOLDERS.map((name) => join(layer, name)).filter((path) => existsSync(path));
    if (sources.length === 0) continue;
    await promisify(execFile)("cp", ["-a", "--reflink=auto", "--remove-destination", ...sources, disk]);
  }
}

// The calls here are synchronous because each takes microseconds, and the thread pool may be busy removing files.
function createDisk(options: DiskOptions, toolchains: Toolchains): Disk {
  const { folder, layers, history = [], tools = [], makesTools, limits } = options;
  const disk = join(folder, "disk");
  const own = (name: string): HostPath => ({ folder: disk, name });
  const make = (name: string, text?: string): HostPath => {
    const path = join(disk, name);
    if (text) writeFileSync(path, text);
    else mkdirSync(path);
    if (workerIsRoot()) chownSync(path, UNPRIVILEGED_ID, UNPRIVILEGED_ID);
    return own(name);
  };
  for (const name of ["", "tmp", "git", "own-git", ...FOLDERS, "workspace/.git"]) make(name);
  for (const [name, text] of Object.entries(OWN_ETC)) make(name, text);
  const toolMounts = makesTools
    ? ["--bind", make("tools"), TOOLS_DIR]
    : tools.flatMap(({ folder, name }) => ["--ro-bind", { folder, name: `tools/${name}` }, `${TOOLS_DIR}/${name}`]);

  let starts = 0;
  const mount = (name: LayeredFolder): BubblewrapArgument[] => {
    const lower = layers.filter((layer) => existsSync(join(layer, name)));
    // A plain folder where possible: an overlay marks its new folders as opaque, which would hide other layers later.
    if (lower.length === 0) return ["--bind", own(name), LAYERED_FOLDERS[name]];
    const sources = lower.flatMap((layer) => ["--overlay-src", { folder: layer, name }]);
    return [...sources, "--overlay", own(name), make(`${name}-work-${starts}`), LAYERED_FOLDERS[name]];
  };

  return {
    async start(readOnly) {
      starts++;
      return launch([
        ...ISOLATION,
        ...["--proc", "/proc", "--dev", "/dev", "--size", String(limits.memoryMb * 2 ** 19), "--tmpfs", "/dev/shm"],
        ...["--bind", own("tmp"), "/tmp", "--symlink", "../tmp", "/var/tmp"],
        ...systemMounts(toolchains.mounts, toolchains.links),
        ...Object.keys(OWN_ETC).flatMap((name) => ["--ro-bind", own(name), `/etc/${name}`]),
        ...FOLDERS.flatMap(mount),
        ...toolMounts,
        ...["--bind", own("git"), GIT_DIR, "--bind", own("own-git"), `${ROOT}/.git`, "--ro-bind", own(""), DISK_VIEW],
        ...history.flatMap((folder, index) => ["--ro-bind", { folder, name: "" }, `${HISTORY_DIR}/${index}`]),
        ...["/", "/dev", ...readOnly.map((name) => LAYERED_FOLDERS[name])].flatMap((path) => ["--remount-ro", path]),
        ...["--chdir", "/", "--setenv", "PATH", toolchains.env.PATH, "--setenv", "HOME", HOME],
        ...supervisorCommand({ arch: process.arch, limits, hasOwnUsers: true, diskPaths: [DISK_VIEW] }),
      ]);
    },
    async save(target) {
      // Each is mounted by its path on the host, where a link that a package's script left would lead anywhere.
      const entries = makesTools ? readdirSync(join(disk, "tools"), { withFileTypes: true }) : [];
      const odd = entries.find((entry) => !entry.isDirectory());
      if (odd)
        throw new MillwrightError("invalid", `The packages were not kept: ${TOOLS_DIR}/${odd.name} is not a folder.`);
      const filled = (makesTools ? ["tools"] : FOLDERS).filter((name) =>
        readdirSync(join(disk, name)).some((entry) => entry !== ".git"),
      );
      for (const name of filled) renameSync(join(disk, name), join(target, name));
    },
  };
}

/** One that is not the system's comes with the folder above its own, which holds its libraries. */
function findBubblewrap(): BubblewrapArgument {
  const path = onPath("bwrap");
  if (!path || isSystem(path)) return path ?? "bwrap";
  const folder = dirname(dirname(path));
  return { folder, name: relative(folder, path) };
}

function launch(bubblewrapArguments: BubblewrapArgument[]): Supervisor {
  const child = spawn("bwrap", launchCommand(findBubblewrap(), bubblewrapArguments), {
    cwd: "/",
    env: { PATH: process.env.PATH } as unknown as NodeJS.ProcessEnv,
    // Its own process group: Ctrl+C is the worker's to handle, and `kill` reaches every stage of the launch.
    detached: true,
  });
  let errors = "";
  child.stderr.on("data", (chunk: Buffer) => {
    errors = (errors + chunk).slice(-2000);
  });
  return {
    input: child.stdin,
    output: child.stdout,
    ended: new Promise((resolve) => {
      child.once("error", (error) => resolve(error.message)).once("close", () => resolve(errors.trim()));
    }),
    kill() {
      if (child.pid && child.exitCode === null && child.signalCode === null) process.kill(-child.pid, "SIGKILL");
    },
  };
}
