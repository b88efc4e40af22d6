import { once } from "node:events";
import { finished } from "node:stream/promises";
import { MillwrightError } from "@/server/core/errors";
import type { Supervisor } from "@/workers/sandbox/drivers/driver";
import { Channel } from "./channel";

const HEADER_BYTES = 9;
const MOST_PAYLOAD_BYTES = 65_536;
const MOST_CHANNELS = 4096;
const QUIT_MS = 3000;

/**
 * The worker's end of the pipe to a sandbox's supervisor. A frame is a length, a channel id, a letter and a payload.
 *
 * To the supervisor: e`x`ecute, `r`ead, `w`rite, `l`isten, `c`onnect and `q`uit open a channel; then `d`ata, `e`nd,
 * `p`ause and `k`ill. From it: read`y`, `d`ata, `s`tderr, `a`cknowledged, `n`ew connection, `e`nd, done (`z`), failed (`!`).
 */
export class SupervisorLink {
  private readonly channels = new Map<number, Channel>();
  private unread: Buffer = Buffer.alloc(0);
  private lastId = 0;
  private failure: Error | null = null;

  private constructor(private readonly supervisor: Supervisor) {
    supervisor.output.on("data", (chunk: Buffer) => this.read(chunk));
    supervisor.input.on("error", () => {});
    void supervisor.ended.then((errors) => this.fail(`The sandbox stopped. ${errors}`.trim()));
  }

  static async to(supervisor: Supervisor): Promise<SupervisorLink> {
    const link = new SupervisorLink(supervisor);
    const greeting = link.register(0);
    await once(greeting, "ready");
    greeting.destroy();
    return link;
  }

  open(type: "x" | "r" | "w" | "l" | "c" | "q", payload: string | Buffer = ""): Channel {
    if (this.failure) throw this.failure;
    const channel = this.register(++this.lastId);
    this.send(this.lastId, type, payload);
    return channel;
  }

  /** Resolves when every process in the sandbox is dead. */
  async close(): Promise<void> {
    if (this.failure) return;
    const quit = this.open("q").resume();
    this.failure = new MillwrightError("unavailable", "The workspace is closed.");
    const timer = setTimeout(() => this.supervisor.kill(), QUIT_MS);
    await finished(quit, { writable: false }).catch(() => {});
    clearTimeout(timer);
    this.fail(this.failure.message);
  }

  private register(id: number): Channel {
    const channel = new Channel((type, payload = "") => this.send(id, type, payload));
    this.channels.set(id, channel);
    return channel.once("close", () => this.channels.delete(id));
  }

  private send(id: number, type: string, payload: string | Buffer): void {
    const header = Buffer.alloc(HEADER_BYTES);
    header.writeUInt32BE(Buffer.byteLength(payload));
    header.writeUInt32BE(id, 4);
    header.write(type, 8);
    if (this.supervisor.input.writable) this.supervisor.input.write(Buffer.concat([header, Buffer.from(payload)]));
  }

  private read(chunk: Buffer): void {
    this.unread = this.unread.length ? Buffer.concat([this.unread, chunk]) : chunk;
    while (this.unread.length >= HEADER_BYTES) {
      const end = HEADER_BYTES + this.unread.readUInt32BE();
      if (end > HEADER_BYTES + MOST_PAYLOAD_BYTES) {
        this.supervisor.output.destroy();
        this.supervisor.kill();
        return;
      }
      if (this.unread.length < end) return;
      const frame = this.unread.subarray(0, end);
      this.unread = this.unread.subarray(end);
      this.dispatch(frame.readUInt32BE(4), frame.toString("latin1", 8, 9), frame.subarray(HEADER_BYTES));
    }
  }

  private dispatch(id: number, type: string, payload: Buffer): void {
    const channel = this.channels.get(id);
    if (type !== "n") {
      channel?.receive(type, payload);
      return;
    }
    const accepted = this.register(Number(payload.toString()) >>> 0);
    if (this.channels.size > MOST_CHANNELS || !channel?.emit("connection", accepted)) accepted.destroy();
  }

  private fail(message: string): void {
    this.failure ??= new MillwrightError("unavailable", message);
    this.supervisor.input.end();
    for (const channel of this.channels.values()) if (channel.result === null) channel.destroy(this.failure);
  }
}
