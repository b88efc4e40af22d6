import { createReadStream, createWriteStream, existsSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { Readable, Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { MillwrightError, messageOf } from "@/server/core/errors";
import type { SandboxLimits } from "@/server/core/settings/service";
import {
  type Disk,
  type Driver,
  GIT_DIR,
  HOME,
  LAYERED_FOLDERS,
  type LayeredFolder,
  ROOT,
  type Supervisor,
  supervisorCommand,
  taskLimit,
} from "./driver";
import { askEngine, attach, callEngine, type Engine } from "./engine";
import type { Image } from "./find-image";

// The engine may run in a virtual machine, so nothing of the host is mounted: a disk is a set of volumes, and a
// layer is a tar archive that is unpacked into them.

/** Every image has an account with this id, which programs such as initdb insist on. */
const NOBODY = "65534:65534";
const VOLUMES = { ...LAYERED_FOLDERS, git: GIT_DIR, tmp: "/tmp" };
const LABEL = "millwright.disk";
const ENGINE_NOTE = "engine";
const ARCHIVE = "layer.tar";
const PACK = `cd / && find ${Object.values(LAYERED_FOLDERS).join(" ")} -mindepth 1 -maxdepth 1 ! -name .git -print0 | tar -c --null -T - 2>/dev/null`;

export function containerDriver(engine: Engine, image: Image): Driver {
  const path = image.Config.Env?.find((entry) => entry.startsWith("PATH="))?.slice("PATH=".length);
  return {
    name: "container",
    copiesLayers: true,
    key: image.Id,
    env: {
      PATH: path ?? "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
      // Docker's volumes belong to root, and git distrusts another user's checkout.
      ...{ GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: "safe.directory", GIT_CONFIG_VALUE_0: ROOT },
      // Images point these at folders that are read-only here.
      ...{ CARGO_HOME: `${HOME}/.cargo`, GOPATH: `${HOME}/go`, MAVEN_OPTS: `-Duser.home=${HOME}` },
    },
    versions: {},
    createDisk: async (options) => createDisk({ ...options, engine, image }),
  };
}

interface DiskOptions {
  engine: Engine;
  image: Image;
  folder: string;
  layers: string[];
  limits: SandboxLimits;
}

function createDisk(options: DiskOptions): Disk {
  const { engine, folder, layers } = options;
  writeFileSync(join(folder, ENGINE_NOTE), engine);
  let filled = false;
  return {
    async start(readOnly) {
      const { id, supervisor } = await startContainer(options, readOnly);
      if (filled) return supervisor;
      filled = true;
      await fill(engine, id, layers).catch(async (error) => {
        // If the supervisor could not run, it has said why.
        supervisor.input.end();
        supervisor.output.resume();
        throw new MillwrightError("unavailable", (await supervisor.ended) || messageOf(error));
      });
      return supervisor;
    },
    async save(target) {
      const { id } = await startContainer(options, []);
      await execute(engine, id, { command: PACK, output: createWriteStream(join(target, ARCHIVE)) });
    },
  };
}

async function fill(engine: Engine, container: string, layers: string[]): Promise<void> {
  // Docker makes volumes for root. Podman makes them for the container's user, and then this has nothing to do.
  const open = `find ${Object.values(VOLUMES).join(" ")} -maxdepth 0 -user 0 -exec chmod 777 {} +`;
  await execute(engine, container, { command: open, user: "0" });
  for (const layer of layers) {
    await execute(engine, container, { command: "tar -x -C /", input: createReadStream(join(layer, ARCHIVE)) });
  }
}

async function startContainer(
  { engine, image, folder, limits }: DiskOptions,
  readOnly: LayeredFolder[],
): Promise<{ id: string; supervisor: Supervisor }> {
  const mount = (name: string, path: string, writable: boolean): string =>
    `${volumeName(folder, name)}:${path}:${writable ? "rw" : "ro"},nocopy`;
  const memory = Math.round((limits.memoryMb * 1.5 + 512) * 2 ** 20);
  const diskPaths = Object.values(VOLUMES);
  const body = {
    Image: image.Id,
    Entrypoint: supervisorCommand({ arch: image.Architecture, limits, hasOwnUsers: false, diskPaths }),
    Cmd: [],
    Env: [`HOME=${HOME}`],
    User: NOBODY,
    Hostname: "sandbox",
    WorkingDir: "/",
    Labels: { [LABEL]: basename(folder) },
    Healthcheck: { Test: ["NONE"] },
    // When the worker goes, however it goes, the supervisor's input ends and the container with it.
    ...{ OpenStdin: true, StdinOnce: true, AttachStdin: true, AttachStdout: true, AttachStderr: true },
    HostConfig: {
      Binds: [
        ...Object.entries(VOLUMES).map(([name, path]) => mount(name, path, !readOnly.includes(name as LayeredFolder))),
        mount("git", `${ROOT}/.git`, false),
      ],
      NetworkMode: "none",
      ReadonlyRootfs: true,
      CapDrop: ["ALL"],
      SecurityOpt: ["no-new-privileges"],
      LogConfig: { Type: "none" },
      PidsLimit: taskLimit(limits),
      ...{ Memory: memory, MemorySwap: memory, ShmSize: limits.memoryMb * 2 ** 19 },
    },
  };
  const { Id: id } = await askEngine<{ Id: string }>(engine, { method: "POST", path: "/containers/create", body });
  const path = `/containers/${id}`;
  const streams = await attach(engine, { method: "POST", path: `${path}/attach?stream=1&stdin=1&stdout=1&stderr=1` });
  await callEngine(engine, { method: "POST", path: `${path}/start` }).catch((error) => {
    streams.input.destroy();
    throw error;
  });
  const kill = (): void => {
    callEngine(engine, { method: "POST", path: `${path}/kill` }).catch(() => streams.input.destroy());
  };
  return { id, supervisor: { ...streams, kill } };
}

async function execute(
  engine: Engine,
  container: string,
  { command, user = NOBODY, input, output }: { command: string; user?: string; input?: Readable; output?: Writable },
): Promise<void> {
  const body = { Cmd: ["sh", "-c", command], User: user, AttachStdin: !!input, AttachStdout: true, AttachStderr: true };
  const { Id } = await askEngine<{ Id: string }>(engine, {
    method: "POST",
    path: `/containers/${container}/exec`,
    body,
  });
  const streams = await attach(engine, { method: "POST", path: `/exec/${Id}/start`, body: { Detach: false } });
  input?.pipe(streams.input);
  const [errors] = await Promise.all([
    streams.ended,
    output ? pipeline(streams.output, output) : streams.output.resume(),
  ]);
  input?.destroy();
  const { ExitCode } = await askEngine<{ ExitCode: number | null }>(engine, {
    method: "GET",
    path: `/exec/${Id}/json`,
  });
  if (ExitCode) throw new MillwrightError("unavailable", `The container's files could not be set up. ${errors}`);
}

function volumeName(folder: string, name: string): string {
  return `millwright-${basename(folder)}-${name}`;
}

/** Removes the containers and volumes of the disk in `folder`, if it has any. */
export async function removeContainers(folder: string): Promise<void> {
  if (!existsSync(join(folder, ENGINE_NOTE))) return;
  const engine = readFileSync(join(folder, ENGINE_NOTE), "utf8");
  const query = new URLSearchParams({ all: "1", filters: JSON.stringify({ label: [`${LABEL}=${basename(folder)}`] }) });
  for (const { Id } of await askEngine<{ Id: string }[]>(engine, {
    method: "GET",
    path: `/containers/json?${query}`,
  })) {
    await callEngine(engine, { method: "POST", path: `/containers/${Id}/kill` }).catch(() => {});
    await callEngine(engine, { method: "DELETE", path: `/containers/${Id}?force=1&v=1` });
  }
  for (const name of Object.keys(VOLUMES)) {
    await callEngine(engine, { method: "DELETE", path: `/volumes/${volumeName(folder, name)}` });
  }
}
