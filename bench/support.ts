import { readFileSync } from "node:fs";

export function percentile(samples: readonly number[], share: number): number {
  return Number(samples.toSorted((a, b) => a - b)[Math.floor(samples.length * share)]?.toFixed(1) ?? 0);
}

export function median(samples: readonly number[]): number {
  return percentile(samples, 0.5);
}

export function verdict(figure: string, value: number, atMost: number): void {
  console.log(`${figure}: ${Number(value.toFixed(3))} (at most ${atMost}: ${value <= atMost ? "met" : "MISSED"})`);
}

/** The memory is the process's own. The CPU time includes that of the children that it has waited for. */
export function readProcess(pid: number | undefined): { peakMegabytes: number; cpuMs: number } {
  const ticks = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1]?.split(" ").slice(11, 15) ?? [];
  const peak = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1];
  return { peakMegabytes: Number(peak) / 1024, cpuMs: ticks.reduce((sum, each) => sum + Number(each) * 10, 0) };
}
