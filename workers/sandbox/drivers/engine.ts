import { existsSync } from "node:fs";
import { Agent } from "node:http";
import { createRequire } from "node:module";
import { homedir } from "node:os";
import { join } from "node:path";
import type Docker from "dockerode";
import { MillwrightError } from "@/server/core/errors";

export const GET_AN_ENGINE = "Start Docker or Podman, or set DOCKER_HOST to its socket (unix:///path).";

/** The path of Docker's or Podman's socket. */
export function findEngine(): string | undefined {
  const { DOCKER_HOST, XDG_RUNTIME_DIR = "/run" } = process.env;
  const candidates = DOCKER_HOST
    ? [DOCKER_HOST.replace(/^unix:\/\//, "")]
    : [
        "/var/run/docker.sock",
        ...[".docker/run", ".colima/default", ".orbstack/run"].map((folder) => join(homedir(), folder, "docker.sock")),
        ...["docker.sock", "podman/podman.sock"].map((name) => join(XDG_RUNTIME_DIR, name)),
      ];
  return candidates.find((path) => existsSync(path));
}

/** Runs `task` with a client that talks to this socket alone, and puts the client's errors into plain words. */
export async function withEngine<T>(socketPath: string, task: (engine: Docker) => Promise<T>): Promise<T> {
  const { default: Client } = await import("dockerode");
  // dockerode would follow a redirect over the network, and has no option against that.
  createRequire(createRequire(import.meta.url).resolve("dockerode"))("docker-modem/lib/http").maxRedirects = 0;
  // dockerode takes each option that is left out from the DOCKER_* variables, which may name another machine.
  const options = { socketPath, host: undefined, protocol: "http", timeout: undefined, agent: new Agent() } as const;
  try {
    return await task(new Client(options));
  } catch (error) {
    if (error instanceof MillwrightError) throw error;
    const { statusCode, message } = error as Error & { statusCode?: number };
    const problem = statusCode ? `refused: ${message.trim()}` : `did not answer (${message}). ${GET_AN_ENGINE}`;
    throw new MillwrightError("unavailable", `The container engine ${problem}`);
  }
}

export function ignoreMissing(error: { statusCode?: number }): undefined {
  if (error.statusCode !== 404) throw error;
}
