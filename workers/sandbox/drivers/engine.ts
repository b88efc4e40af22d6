import { existsSync } from "node:fs";
import { type IncomingMessage, request } from "node:http";
import { homedir } from "node:os";
import { join } from "node:path";
import { type Duplex, PassThrough, type Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { MillwrightError } from "@/server/core/errors";

/** The path of a Docker or Podman socket. */
export type Engine = string;

interface Call {
  method: "GET" | "POST" | "DELETE";
  path: string;
  /** A buffer is a tar archive; anything else is sent as JSON. */
  body?: unknown;
}

interface Attachment {
  input: Duplex;
  output: Readable;
  /** Resolves with the end of standard error. */
  ended: Promise<string>;
}

export function findEngine(): Engine | undefined {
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

/** Returns the answer's text, or null for a 404. */
export async function callEngine(engine: Engine, call: Call): Promise<string | null> {
  const { response } = await send(engine, call, {});
  return response.statusCode === 404 ? text(response).then(() => null) : bodyOf(response);
}

export async function askEngine<Answer>(engine: Engine, call: Call): Promise<Answer> {
  return JSON.parse(await bodyOf((await send(engine, call, {})).response));
}

/** Takes the connection over, for a process's standard streams. */
export async function attach(engine: Engine, call: Call): Promise<Attachment> {
  const { response, socket } = await send(engine, call, { Connection: "Upgrade", Upgrade: "tcp" });
  if (!socket)
    throw new MillwrightError("unavailable", `The container engine cannot attach: ${await bodyOf(response)}`);
  const output = new PassThrough().on("drain", () => socket.resume());
  let unread = Buffer.alloc(0);
  let errors = "";
  // Each frame is a stream's number, three zeros, a length and the bytes.
  socket.on("data", (chunk: Buffer) => {
    unread = Buffer.concat([unread, chunk]);
    while (unread.length >= 8 && unread.length >= 8 + unread.readUInt32BE(4)) {
      const payload = unread.subarray(8, 8 + unread.readUInt32BE(4));
      if (unread[0] !== 1) errors = (errors + payload).slice(-2000);
      else if (!output.write(payload)) socket.pause();
      unread = unread.subarray(8 + payload.length);
    }
  });
  socket.on("error", () => {}).once("end", () => socket.destroy());
  const ended = new Promise<string>((resolve) => socket.once("close", () => output.end() && resolve(errors.trim())));
  return { input: socket, output, ended };
}

function send(
  engine: Engine,
  { method, path, body }: Call,
  headers: Record<string, string>,
): Promise<{ response: IncomingMessage; socket?: Duplex }> {
  const isArchive = Buffer.isBuffer(body);
  const type = { "Content-Type": isArchive ? "application/x-tar" : "application/json" };
  return new Promise((resolve, reject) => {
    request({ socketPath: engine, method, path, headers: { ...type, ...headers }, agent: false })
      .on("response", (response) => resolve({ response }))
      .on("upgrade", (response, socket, head) => {
        socket.unshift(head);
        resolve({ response, socket });
      })
      .on("error", (error) => {
        const fix = "Start Docker or Podman, or set DOCKER_HOST to its socket.";
        reject(new MillwrightError("unavailable", `The container engine did not answer (${error.message}). ${fix}`));
      })
      .end(isArchive || body === undefined ? body : JSON.stringify(body));
  });
}

async function bodyOf(response: IncomingMessage): Promise<string> {
  const body = await text(response);
  if ((response.statusCode ?? 500) < 400) return body;
  const reason = body.startsWith("{") ? JSON.parse(body).message : body;
  throw new MillwrightError("unavailable", `The container engine refused: ${reason}`);
}
