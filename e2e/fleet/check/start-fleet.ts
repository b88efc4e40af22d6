import { appendFile } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import { tryPort } from "@/cli/instance/ports";
import { openCluster } from "@/cli/instance/postgres/cluster";
import { holdPostgres } from "@/cli/instance/postgres/hold-postgres";
import { byRole } from "@/demo/scripted-model/by-role";
import type { Script } from "@/demo/scripted-model/script";
import { startScriptedModel } from "@/demo/scripted-model/start-scripted-model";
import { closeDatabase } from "@/server/platform/db/close-database";
import { generateKey } from "@/server/platform/secrets/key";
import { git, tempDir } from "../../support/git-fixture";
import { spawnCli, untilPrinted } from "../../support/instance";
import { nodeRepo } from "../../support/node-project";
import { startRedis } from "../../support/redis";
import { createMachine, HUB, type Machine } from "./machines";

export interface Fleet {
  machines: Machine[];
  /** Two web processes, and the link that makes the owner's account. */
  webs: string[];
  setupUrl: string;
  env: Record<string, string>;
  play(roles: Parameters<typeof byRole>[0]): void;
  /** A new repository on the git server. */
  hostRepository(name: string): Promise<{ url: string; folder: string }>;
}

async function startPostgres(): Promise<Awaited<ReturnType<typeof holdPostgres>>> {
  const home = tempDir();
  await (await holdPostgres(home)).release();
  const data = join(openCluster(home).folder, "data");
  await appendFile(join(data, "postgresql.auto.conf"), `listen_addresses = '127.0.0.1, ${HUB}'\n`);
  await appendFile(join(data, "pg_hba.conf"), "host all all samenet scram-sha-256\n");
  return holdPostgres(home);
}

/** The services on the bridge, and a worker on each of three machines. What must be undone goes to `onEnd`. */
export async function startFleet(queue: string, onEnd: (cleanUp: () => unknown) => void): Promise<Fleet> {
  const postgres = await startPostgres();
  onEnd(() => closeDatabase().finally(postgres.release));
  process.env.DATABASE_URL = postgres.url;
  const redis = queue === "redis" ? await startRedis(HUB) : undefined;
  onEnd(() => redis?.kill());
  let script: Script = byRole({});
  const model = await startScriptedModel((request) => script(request), { host: HUB });
  onEnd(model.close);
  const [served, gitPort] = [tempDir(), await tryPort({ port: 0, host: HUB })];
  const flags = [`--listen=${HUB}`, `--port=${gitPort}`, `--base-path=${served}`, "--export-all"];
  const daemon = execa("git", ["daemon", ...flags, "--enable=receive-pack"], { reject: false, stdio: "ignore" });
  onEnd(() => daemon.kill());

  const env = {
    ...model.env(),
    DATABASE_URL: postgres.url.replace("127.0.0.1", HUB),
    MILLWRIGHT_SECRET_KEY: generateKey(),
    ...(redis && { REDIS_URL: redis.url }),
  };
  const printed: string[][] = [];
  while (printed.length < 2) {
    const { child } = await spawnCli(["start", "--no-worker", "--port", "0"], { home: tempDir(), env });
    onEnd(() => Promise.all([child.kill("SIGINT"), child]));
    printed.push((await untilPrinted(child, /Ctrl\+C/)).match(/http:\S+/g) ?? []);
  }
  const machines: Machine[] = [];
  while (machines.length < 3) {
    const machine = await createMachine();
    onEnd(machine.remove);
    machines.push(machine);
    const { child } = await spawnCli(["worker"], { ...machine, env });
    child.stderr.on("data", (line) => console.error(`  ${machine.name} logs: ${String(line).slice(0, 300).trim()}`));
    await untilPrinted(child, /is running/);
  }

  return {
    machines,
    webs: printed.map(([url = ""]) => url),
    setupUrl: printed.at(-1)?.[1] ?? "",
    env,
    play(roles) {
      script = byRole(roles);
    },
    async hostRepository(name) {
      await git(served, "clone", "--bare", await nodeRepo(), name);
      return { url: `git://${HUB}:${gitPort}/${name}`, folder: join(served, name) };
    },
  };
}
