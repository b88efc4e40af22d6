import { spawn } from "node:child_process";
import { createReadStream, createWriteStream, existsSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { type Duplex, PassThrough, type Readable, type Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { promisify } from "node:util";
import type Docker from "dockerode";
import { toolEnv } from "@/server/core/ecosystems";
import { MillwrightError, messageOf } from "@/server/core/errors";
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
  taskLimit,
} from "./driver";
import { connectEngine, ignoreMissing, splitStreams } from "./engine";

// The engine may run in a virtual machine, so nothing of the host is mounted: a disk is a set of volumes, and a
// layer is a tar archive that is unpacked into them.

/** Every image has an account with this id, which programs such as initdb insist on. */
const NOBODY = "65534:65534";
const VOLUMES = { ...LAYERED_FOLDERS, git: GIT_DIR, history: HISTORY_DIR, tmp: "/tmp", "own-git": `${ROOT}/.git` };
const LABEL = "millwright.disk";
/** The file in a disk's folder that names the socket of the engine that holds its volumes. */
const SOCKET_FILE = "engine";
const ARCHIVE = "layer.tar";

function pack(folders: string[]): string {
  // This format keeps a file's time exactly, by which micromamba knows its index.
  return `cd / && find ${folders.join(" ")} -mindepth 1 -maxdepth 1 ! -name .git -print0 | tar -c --format=posix --null -T - 2>/dev/null`;
}

export function containerDriver(socket: string, image: Docker.ImageInspectInfo): Driver {
  const path = image.Config.Env?.find((entry) => entry.startsWith("PATH="))?.slice("PATH=".length);
  return {
    name: "container",
    copiesLayers: true,
    key: image.Id,
    env: {
      PATH: path ?? "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
      // Docker's volumes belong to root, and git distrusts another user's checkout.
      GIT_CONFIG_COUNT: "1",
      GIT_CONFIG_KEY_0: "safe.directory",
      GIT_CONFIG_VALUE_0: ROOT,
      // Images point tools at folders that are read-only here.
      ...toolEnv("container"),
    },
    versions: {},
    has: () => false,
    createDisk: async (options) => createDisk({ ...options, socket, image }),
  };
}

interface ContainerDiskOptions extends DiskOptions {
  socket: string;
  image: Docker.ImageInspectInfo;
}

function createDisk(options: ContainerDiskOptions): Disk {
  const { socket, folder } = options;
  writeFileSync(join(folder, SOCKET_FILE), socket);
  let filled = false;
  return {
    async start(readOnly) {
      if (!filled) await fillTools(options);
      const { container, supervisor } = await startContainer(options, readOnly);
      if (filled) return supervisor;
      filled = true;
      await fill(container, options).catch(async (error) => {
        // If the supervisor could not run, it has said why.
        supervisor.input.end();
        supervisor.output.resume();
        throw new MillwrightError("unavailable", (await supervisor.ended) || messageOf(error));
      });
      return supervisor;
    },
    async save(target) {
      const { container } = await startContainer(options, []);
      const command = pack(options.makesTools ? [TOOLS_DIR] : Object.values(LAYERED_FOLDERS));
      await execute(container, { command, output: createWriteStream(join(target, ARCHIVE)) });
    },
  };
}

function volumesOf({ tools = [], makesTools }: DiskOptions): Record<string, string> {
  return { ...VOLUMES, ...((makesTools || tools.length > 0) && { tools: TOOLS_DIR }) };
}

/** The workspace's own containers cannot write to the tools, so another unpacks them first. */
async function fillTools(options: ContainerDiskOptions): Promise<void> {
  const { tools = [] } = options;
  if (tools.length === 0) return;
  const filling = { ...options, makesTools: true, layers: tools.map(({ folder }) => folder), history: [] };
  const { container, supervisor } = await startContainer(filling, []);
  await fill(container, filling).finally(supervisor.kill);
}

async function fill(container: Docker.Container, options: DiskOptions): Promise<void> {
  const { layers, history = [] } = options;
  // Docker makes volumes for root. Podman makes them for the container's user, and then this has nothing to do.
  const writable = [...Object.values(VOLUMES), ...(options.makesTools ? [TOOLS_DIR] : [])];
  const open = `find ${writable.join(" ")} -maxdepth 0 -user 0 -exec chmod 777 {} +`;
  await execute(container, { command: open, user: "0" });
  for (const layer of layers) {
    await execute(container, { command: "tar -x -C /", input: createReadStream(join(layer, ARCHIVE)) });
  }
  for (const [index, folder] of history.entries()) {
    // Without a reader from the start, the output of a tar that ends quickly would be dropped.
    const input = new PassThrough();
    spawn("tar", ["-cf", "-", "-C", folder, "."])
      .on("error", () => input.end())
      .stdout.pipe(input);
    await execute(container, { command: `mkdir ${HISTORY_DIR}/${index} && tar -x -C ${HISTORY_DIR}/${index}`, input });
  }
}

async function startContainer(
  options: ContainerDiskOptions,
  readOnly: LayeredFolder[],
): Promise<{ container: Docker.Container; supervisor: Supervisor }> {
  const { socket, image, folder, limits, makesTools } = options;
  const mount = (name: string, path: string, writable: boolean): string =>
    `${volumeName(folder, name)}:${path}:${writable ? "rw" : "ro"},nocopy`;
  const memory = Math.round((limits.memoryMb * 1.5 + 512) * 2 ** 20);
  const diskPaths = Object.values(VOLUMES);
  const settings = {
    // Without this, dockerode repeats every setting in the URL, the supervisor's whole program included.
    _query: {},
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
    OpenStdin: true,
    StdinOnce: true,
    AttachStdin: true,
    AttachStdout: true,
    AttachStderr: true,
    HostConfig: {
      Binds: Object.entries(volumesOf(options)).map(([name, path]) =>
        mount(name, path, name === "tools" ? makesTools === true : !readOnly.includes(name as LayeredFolder)),
      ),
      NetworkMode: "none",
      ReadonlyRootfs: true,
      CapDrop: ["ALL"],
      SecurityOpt: ["no-new-privileges"],
      LogConfig: { Type: "none", Config: {} },
      PidsLimit: taskLimit(limits),
      Memory: memory,
      MemorySwap: memory,
      ShmSize: limits.memoryMb * 2 ** 19,
    },
  };
  const container = await (await connectEngine(socket)).createContainer(settings);
  const streams = splitStreams(await attach(container));
  await container.start().catch((error) => {
    streams.input.destroy();
    throw error;
  });
  const kill = (): void => void container.kill().catch(() => streams.input.destroy());
  return { container, supervisor: { ...streams, kill } };
}

/** `container.attach` sends its options as a body too, which Podman passes on to the container as input. */
function attach({ id, modem }: Docker.Container): Promise<Duplex> {
  return promisify(modem.dial.bind(modem))({
    method: "POST",
    path: `/containers/${id}/attach?`,
    options: { stream: true, stdin: true, stdout: true, stderr: true },
    file: Buffer.alloc(0),
    isStream: true,
    hijack: true,
    statusCodes: {},
  });
}

async function execute(
  container: Docker.Container,
  { command, user = NOBODY, input, output }: { command: string; user?: string; input?: Readable; output?: Writable },
): Promise<void> {
  const attached = { AttachStdin: !!input, AttachStdout: true, AttachStderr: true };
  const exec = await container.exec({ Cmd: ["sh", "-c", command], User: user, ...attached });
  const streams = splitStreams(await exec.start({ hijack: true }));
  input?.pipe(streams.input);
  const [errors] = await Promise.all([
    streams.ended,
    output ? pipeline(streams.output, output) : streams.output.resume(),
  ]);
  input?.destroy();
  const { ExitCode } = await exec.inspect();
  if (ExitCode) throw new MillwrightError("unavailable", `The container's files could not be set up. ${errors}`);
}

function volumeName(folder: string, name: string): string {
  return `millwright-${basename(folder)}-${name}`;
}

/** Removes the containers and volumes of the disk in `folder`, if it has any. */
export async function removeContainers(folder: string): Promise<void> {
  // A full disk can leave the file empty, and without a socket dockerode would turn to the network.
  const socket = existsSync(join(folder, SOCKET_FILE)) && readFileSync(join(folder, SOCKET_FILE), "utf8");
  if (!socket) return;
  const engine = await connectEngine(socket);
  const filters = { label: [`${LABEL}=${basename(folder)}`] };
  for (const { Id } of await engine.listContainers({ all: true, filters })) {
    const container = engine.getContainer(Id);
    await container.kill().catch(() => {});
    await container.remove({ force: true, v: true }).catch(ignoreMissing);
  }
  for (const name of [...Object.keys(VOLUMES), "tools"])
    await engine.getVolume(volumeName(folder, name)).remove().catch(ignoreMissing);
}
