import { finished } from "node:stream/promises";
import { StringDecoder } from "node:string_decoder";
import type { SandboxLimits } from "@/server/core/settings/service";
import type { ExecOptions, ExecResult } from "@/workers/sandbox/workspace/workspace";
import type { Channel } from "./channel";

export const MB = 1024 * 1024;
const LONGEST_TIMER_MS = 2 ** 31 - 1;
/** 128 + SIGXFSZ */
const FILE_TOO_LARGE = 153;

interface FollowOptions extends Pick<ExecOptions, "timeoutMs" | "signal" | "onOutput"> {
  limits: SandboxLimits;
}

/** Follows a started command to its end, within the limits on time and output. */
export async function followCommand(channel: Channel, watch: FollowOptions): Promise<ExecResult> {
  const { limits, signal, timeoutMs } = watch;
  let tail = "";
  let bytes = 0;
  let stoppedFor: string | undefined;
  const stop = (limit: string): void => {
    if (!stoppedFor) channel.kill();
    stoppedFor ??= limit;
  };
  const flushes = (["stdout", "stderr"] as const).map((stream) => {
    const decoder = new StringDecoder("utf8");
    const emit = (text: string): void => {
      tail += text;
      if (tail.length > 2 * MB) tail = tail.slice(-MB);
      if (text) watch.onOutput?.(text, stream);
    };
    channel.on(stream === "stdout" ? "data" : "stderr", (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes > limits.outputMb * MB) stop("output");
      else emit(decoder.write(chunk));
    });
    return () => emit(decoder.end());
  });

  const timer = setTimeout(stop, Math.min(timeoutMs, LONGEST_TIMER_MS), "time");
  const abort = (): void => stop("abort");
  signal?.addEventListener("abort", abort);
  try {
    await finished(channel, { writable: false });
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", abort);
    signal?.throwIfAborted();
  }
  for (const flush of flushes) flush();

  const [code, watchdogLimit] = (channel.result ?? "").split(" ");
  const limit = stoppedFor || watchdogLimit || (Number(code) === FILE_TOO_LARGE ? "disk" : "");
  const stoppedBy = explain(limit, limits, timeoutMs);
  return { exitCode: Number(code) || (stoppedBy ? 137 : 0), output: tail.slice(-MB), stoppedBy };
}

function explain(limit: string, limits: SandboxLimits, timeoutMs: number): string | null {
  const named = new Map([
    ["time", `its time limit of ${timeoutMs / 1000} s`],
    ["output", `the output limit of ${limits.outputMb} MB`],
    ["memory", `the sandbox's memory limit of ${limits.memoryMb} MB`],
    ["processes", `the sandbox's limit of ${limits.processes} processes`],
    ["disk", `the sandbox's disk limit of ${limits.diskMb} MB`],
  ]).get(limit);
  return named ? `The command was stopped at ${named}.` : null;
}
