import { randomBytes } from "node:crypto";
import { execa } from "execa";
import { tryPort } from "@/cli/instance/ports";
import { type CliProcess, untilPrinted } from "./instance";

interface TestRedis {
  url: string;
  /** Again on the same port, and empty. */
  start(): Promise<void>;
  kill(): Promise<void>;
  /** Runs a command, and gives what `redis-cli` prints. */
  send(...words: string[]): Promise<string>;
}

export async function startRedis(host = "127.0.0.1"): Promise<TestRedis> {
  const port = String(await tryPort({ port: 0, host }));
  const password = randomBytes(16).toString("hex");
  let server: CliProcess | undefined;
  const redis: TestRedis = {
    url: `redis://:${password}@${host}:${port}`,
    async start() {
      const args = ["--bind", host, "--port", port, "--requirepass", password, "--save", ""];
      server = execa("redis-server", args, { reject: false });
      await untilPrinted(server, /Ready to accept/);
    },
    async kill() {
      server?.kill("SIGKILL");
      await server;
    },
    send: async (...words) =>
      (await execa("redis-cli", ["-h", host, "-p", port, ...words], { env: { REDISCLI_AUTH: password } })).stdout,
  };
  await redis.start();
  return redis;
}
