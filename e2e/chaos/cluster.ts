import { randomBytes } from "node:crypto";
import { appendFileSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createTRPCClient, httpLink } from "@trpc/client";
import superjson from "superjson";
import { openCluster } from "@/cli/instance/postgres/cluster";
import { urlOf } from "@/cli/instance/postgres/hold-postgres";
import { findPostmaster } from "@/cli/instance/postgres/postmaster";
import type { Client } from "@/cli/runs/client";
import type { RootRouter } from "@/server/api/root-router";
import { newToken } from "@/server/platform/auth/tokens";
import { closeDatabase } from "@/server/platform/db/close-database";
import { prisma } from "@/server/platform/db/prisma";
import { type CliProcess, type CliResult, runCli, spawnCli, untilPrinted } from "../support/instance";
import { childrenOf, commandOf } from "../support/processes";
import { CAN_MOUNT, mountSmallDisk, type SmallDisk } from "../support/small-disk";

const DISK_MB = { worker: 256, postgres: 512 };

export interface ClusterWorker {
  name: string;
  home: string;
  disk?: SmallDisk;
  child?: CliProcess;
  /** Starts a process in place of the last. Rejects if it ends before it is ready. */
  start(): Promise<void>;
  /** Signals the process and waits for its exit code. Any other end of it counts as a crash. */
  end(signal: NodeJS.Signals): Promise<number | undefined>;
}

export interface Cluster {
  folder: string;
  /** The owner's, over HTTP. */
  api: Client;
  workers: ClusterWorker[];
  postgresDisk?: SmallDisk;
  /** The workers that ended unasked. */
  crashes: string[];
  pidOf(part: "web" | "postgres"): number | undefined;
  run(args: string[]): Promise<CliResult>;
  stop(): Promise<void>;
}

async function ownerApi(url: string): Promise<Client> {
  const { token, tokenHash } = newToken("mw_");
  const owner = await prisma().user.create({
    data: { email: "ada@example.com", name: "Ada", role: "owner", allProjects: true },
  });
  await prisma().apiToken.create({ data: { userId: owner.id, name: "chaos", tokenHash } });
  const headers = { authorization: `Bearer ${token}` };
  return createTRPCClient<RootRouter>({
    links: [httpLink({ url: `${url}/api/trpc`, transformer: superjson, headers })],
  });
}

/**
 * `millwright start --no-worker` on a private Postgres, and workers with a home each. Under root, Postgres and each
 * worker get a small disk. This process's DATABASE_URL names the database, and all that they log goes to `logFile`.
 */
export async function startCluster(options: {
  workers: number;
  env: Record<string, string>;
  logFile: string;
}): Promise<Cluster> {
  const folder = await mkdtemp(join(tmpdir(), "millwright-cluster-"));
  const home = join(folder, "instance");
  const env = { MILLWRIGHT_SECRET_KEY: randomBytes(32).toString("hex"), ...options.env };
  const crashes: string[] = [];
  const cleanUps: (() => unknown)[] = [() => rm(folder, { recursive: true, force: true })];
  async function stop(): Promise<void> {
    for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
  }

  async function mount(path: string, megabytes: number): Promise<SmallDisk | undefined> {
    const disk = CAN_MOUNT ? await mountSmallDisk(path, megabytes) : undefined;
    cleanUps.push(() => disk?.unmount());
    return disk;
  }

  async function launch(name: string, ...command: Parameters<typeof spawnCli>): ReturnType<typeof spawnCli> {
    const { child } = await spawnCli(...command);
    child.stderr.on("data", (text) => appendFileSync(options.logFile, String(text).replace(/^(?=.)/gm, `${name} `)));
    return { child };
  }

  async function addWorker(name: string): Promise<ClusterWorker> {
    const own = { home: join(folder, name), env: { ...env, DATABASE_URL: process.env.DATABASE_URL } };
    const ended = new WeakSet<CliProcess>();
    const worker: ClusterWorker = {
      name,
      home: own.home,
      disk: await mount(own.home, DISK_MB.worker),
      async start() {
        const { child } = await launch(name, ["worker"], own);
        worker.child = child;
        await untilPrinted(child, /is running/);
        void child.then(({ stderr }) => ended.has(child) || crashes.push(`${name}: ${stderr.slice(-2000)}`));
      },
      async end(signal) {
        if (worker.child) ended.add(worker.child);
        worker.child?.kill(signal);
        return (await worker.child)?.exitCode;
      },
    };
    cleanUps.push(() => worker.end("SIGKILL"));
    return worker;
  }

  try {
    const postgresDisk = await mount(join(home, "postgres"), DISK_MB.postgres);
    const { child: launcher } = await launch("start", ["start", "--no-worker", "--port", "0"], { home, env });
    cleanUps.push(() => Promise.all([launcher.kill("SIGINT"), launcher]), closeDatabase);
    const [url = ""] = (await untilPrinted(launcher, /Ctrl\+C/)).match(/http:\S+/) ?? [];
    const postgres = openCluster(home);
    process.env.DATABASE_URL = urlOf(postgres, findPostmaster(postgres)?.port ?? 0);
    const workers: ClusterWorker[] = [];
    while (workers.length < options.workers) workers.push(await addWorker(`worker-${workers.length + 1}`));
    await Promise.all(workers.map((worker) => worker.start()));
    const commands = { web: /millwright\.js web |^next-server/, postgres: /\/postgres -D / };
    return {
      folder,
      api: await ownerApi(url),
      workers,
      postgresDisk,
      crashes,
      pidOf: (part) => childrenOf(launcher.pid).find((pid) => commands[part].test(commandOf(pid))),
      run: (args) => runCli(args, { home, env }),
      stop,
    };
  } catch (error) {
    await stop();
    throw error;
  }
}
