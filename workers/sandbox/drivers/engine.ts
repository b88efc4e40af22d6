import { existsSync } from "node:fs";
import { Agent } from "node:http";
import { createRequire } from "node:module";
import { homedir } from "node:os";
import { join } from "node:path";
import { type Duplex, PassThrough, type Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { callbackify, promisify } from "node:util";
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

class EngineError extends MillwrightError {
  readonly isMissing: boolean;

  constructor({ statusCode, message }: { statusCode?: number; message: string }) {
    // dockerode puts its own guess at the cause before the engine's words.
    const said = message.replace(/^\(HTTP code \d+\) .*? - /, "").trim();
    const problem = statusCode ? `refused: ${said}` : `did not answer (${said}). ${GET_AN_ENGINE}`;
    super("unavailable", `The container engine ${problem}`);
    this.isMissing = statusCode === 404;
  }
}

/** A client that talks to this socket alone, and whose errors are in plain words. */
export async function connectEngine(socketPath: string): Promise<Docker> {
  const { default: Client } = await import("dockerode");
  // dockerode would follow a redirect over the network, and has no option against that.
  createRequire(createRequire(import.meta.url).resolve("dockerode"))("docker-modem/lib/http").maxRedirects = 0;
  // dockerode takes each option that is left out from the DOCKER_* variables, which may name another machine.
  const options = { socketPath, host: undefined, protocol: "http", timeout: undefined, agent: new Agent() } as const;
  const engine = new Client(options);
  const dial = promisify(engine.modem.dial.bind(engine.modem));
  // Each answer is read here, because dockerode waits for ever on one that breaks off.
  engine.modem.dial = callbackify(async (call: Parameters<typeof dial>[0]) => {
    try {
      const answer = (await dial({ ...call, isStream: true })) as Readable;
      return call.isStream ? answer : JSON.parse((await text(answer)) || "null");
    } catch (error) {
      throw new EngineError(error as Error);
    }
  }) as Docker["modem"]["dial"];
  return engine;
}

export function ignoreMissing(error: EngineError): undefined {
  if (!error.isMissing) throw error;
}

/**
 * The engine carries a process's three standard streams on one connection. `ended` gives the end of standard error.
 * dockerode's `demuxStream` is not used: it ignores a slow reader, and many small frames overflow its stack.
 */
export function splitStreams(connection: Duplex): { input: Duplex; output: Readable; ended: Promise<string> } {
  const output = new PassThrough().on("drain", () => connection.resume());
  let unread = Buffer.alloc(0);
  let errors = "";
  // Each frame is a stream's number, three zeros, a length and the bytes.
  connection.on("data", (chunk: Buffer) => {
    unread = Buffer.concat([unread, chunk]);
    while (unread.length >= 8 && unread.length >= 8 + unread.readUInt32BE(4)) {
      const payload = unread.subarray(8, 8 + unread.readUInt32BE(4));
      if (unread[0] !== 1) errors = (errors + payload).slice(-2000);
      else if (!output.write(payload)) connection.pause();
      unread = unread.subarray(8 + payload.length);
    }
  });
  connection.on("error", () => {}).once("end", () => connection.destroy());
  const ended = new Promise<string>((resolve) =>
    connection.once("close", () => output.end() && resolve(errors.trim())),
  );
  return { input: connection, output, ended };
}
