import { Duplex } from "node:stream";

type Send = (type: string, payload?: string | Buffer) => void;

/** Far more than the supervisor can have in flight when it is told to pause. */
const MOST_UNREAD_BYTES = 32 * 1024 * 1024;

/**
 * One command, file or connection in a sandbox. Besides a stream's events it emits `stderr` (a chunk), `ready`
 * (its detail, once listening or connected) and `connection` (a channel).
 */
export class Channel extends Duplex {
  /** What the supervisor reported at the end. */
  result: string | null = null;
  private paused = false;
  private onWritten: (() => void) | undefined;

  constructor(private readonly send: Send) {
    super({ highWaterMark: 256 * 1024 });
    // A sandbox may close while nobody is listening; whoever reads or writes later still learns of it.
    this.on("error", () => {});
  }

  /** Kills the command and all that it started. Its result still arrives. */
  kill(): void {
    this.send("k");
  }

  receive(type: string, payload: Buffer): void {
    if (type === "d") this.deliver(payload);
    else if (type === "s") this.emit("stderr", payload);
    else if (type === "y") this.emit("ready", payload.toString());
    else if (type === "a") this.written();
    else if (type === "e") this.push(null);
    else if (type === "!") this.destroy(new Error(payload.toString()));
    else if (type === "z") {
      this.result = payload.toString();
      this.written();
      this.once("end", () => this.destroy());
      this.push(null);
    }
  }

  override _read(): void {
    if (this.paused) this.send("p", "0");
    this.paused = false;
  }

  override _write(chunk: Buffer, _encoding: BufferEncoding, done: () => void): void {
    if (this.result !== null || chunk.length === 0) done();
    else {
      this.onWritten = done;
      this.send("d", chunk);
    }
  }

  override _final(done: () => void): void {
    this.send("e");
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    if (this.result === null) this.kill();
    done(error);
  }

  private deliver(chunk: Buffer): void {
    if (this.push(chunk)) return;
    if (this.readableLength > MOST_UNREAD_BYTES) this.destroy(new Error("The sandbox sent more than was asked for."));
    else if (!this.paused) this.send("p", "1");
    this.paused = true;
  }

  private written(): void {
    const done = this.onWritten;
    this.onWritten = undefined;
    done?.();
  }
}
