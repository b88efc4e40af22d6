import { randomUUID } from "node:crypto";
import { once } from "node:events";
import type { Server } from "node:http";
import { posix } from "node:path";
import type { Duplex } from "node:stream";
import { isMillwrightError, MillwrightError, messageOf } from "@/server/core/errors";
import type { SandboxLimits } from "@/server/core/settings/service";
import { ROOT } from "./drivers/driver";
import type { Channel } from "./process/channel";
import { followCommand, MB } from "./process/follow-command";
import type { SupervisorLink } from "./process/link";
import type { ExecOptions, ExecResult } from "./workspace/workspace";

/** Linux refuses an argument over 128 KB. */
const LONGEST_ARGUMENT_BYTES = 100_000;

type SandboxCommand = Pick<ExecOptions, "command" | "cwd" | "env">;

/** A running sandbox, whatever its driver. */
export class Sandbox {
  constructor(
    private readonly link: SupervisorLink,
    readonly limits: SandboxLimits,
  ) {}

  spawn({ command, cwd = ".", env = {} }: SandboxCommand, streams: "joined" | "apart"): Channel {
    const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
    return this.link.open("x", fields(streams, posix.resolve(ROOT, cwd), command, ...variables));
  }

  async exec(options: ExecOptions): Promise<ExecResult> {
    let { command } = options;
    if (Buffer.byteLength(command) > LONGEST_ARGUMENT_BYTES) {
      const script = `/tmp/command-${randomUUID()}`;
      await this.writeFile(script, command);
      command = `. ${script}`;
    }
    options.signal?.throwIfAborted();
    const channel = this.spawn({ ...options, command }, options.onOutput ? "apart" : "joined");
    channel.end(options.stdin ?? "");
    return followCommand(channel, { ...options, limits: this.limits });
  }

  /** Runs a command of the factory's own, and returns its standard output. Failing is an error. */
  async capture(command: SandboxCommand, input: Buffer | string = "", maxBytes = 256 * MB): Promise<Buffer> {
    const channel = this.spawn(command, "apart");
    let errors = "";
    channel.on("stderr", (chunk: Buffer) => {
      errors = (errors + chunk).slice(-2000);
    });
    channel.end(input);
    const output = await collect(channel, maxBytes);
    if (channel.result?.startsWith("0 ")) return output;
    throw new MillwrightError("unavailable", `The sandbox failed: ${errors.trim() || `exit code ${channel.result}`}`);
  }

  async readFile(path: string, maxBytes: number): Promise<Buffer> {
    const channel = this.link.open("r", fields(posix.resolve(ROOT, path), String(maxBytes)));
    return aboutFile(path, collect(channel, maxBytes));
  }

  async writeFile(path: string, content: string | Buffer): Promise<void> {
    const payload = Buffer.concat([Buffer.from(fields(posix.resolve(ROOT, path), "")), Buffer.from(content)]);
    await aboutFile(path, collect(this.link.open("w", payload), 0));
  }

  async connect(port: number): Promise<Duplex> {
    const channel = this.link.open("c", String(port));
    await once(channel, "ready").catch((error) => {
      throw new MillwrightError("unavailable", messageOf(error));
    });
    return channel;
  }

  /** Hands `server` the connections made to a new port on the sandbox's loopback, until `close`. */
  async listen(server: Server): Promise<{ port: number; close(): void }> {
    const listener = this.link.open("l");
    const connections = new Set<Channel>();
    listener.on("connection", (connection: Channel) => {
      connections.add(connection.once("close", () => connections.delete(connection)));
      server.emit("connection", connection);
    });
    const [port] = await once(listener, "ready");
    return {
      port: Number(port),
      close() {
        for (const channel of [listener, ...connections]) channel.destroy();
      },
    };
  }

  close(): Promise<void> {
    return this.link.close();
  }
}

function fields(...texts: string[]): string {
  if (texts.some((text) => text.includes("\0"))) {
    throw new MillwrightError("invalid", "A command, path or variable cannot hold a NUL character.");
  }
  return texts.join("\0");
}

async function collect(channel: Channel, maxBytes: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of channel) {
    bytes += chunk.length;
    if (bytes > maxBytes) throw new RangeError(`is over the limit of ${maxBytes} bytes`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function aboutFile<T>(path: string, task: Promise<T>): Promise<T> {
  return task.catch((error) => {
    if (isMillwrightError(error)) throw error;
    const reason = messageOf(error);
    throw new MillwrightError(reason === "does not exist" ? "not-found" : "invalid", `${path} ${reason}.`);
  });
}
