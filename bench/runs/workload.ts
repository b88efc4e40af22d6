import { readFileSync } from "node:fs";
import { join } from "node:path";
import { seededRandom } from "@/e2e/support/seeded-random";
import { packageRoot } from "@/server/platform/paths";

export interface WorkloadTask {
  key: string;
  dependsOn: string[];
  codeMs: number;
  /** Where it is not 0, the first review raises an S2 and the fix takes this long. */
  fixMs: number;
}

export interface Workload {
  name: string;
  gateMs: number;
  reviewMs: number;
  tasks: WorkloadTask[];
}

export function readWorkload(name: string): Workload {
  return { name, ...JSON.parse(readFileSync(join(packageRoot(), "bench/workloads", `${name}.json`), "utf8")) };
}

/** Computed, with no overhead: dependents start on a first submission, review runs beside the gates, merging is free. */
export function floorMs({ tasks, gateMs, reviewMs }: Workload): number {
  const submitted = new Map<string, number>();
  const ends = tasks.map(({ key, dependsOn, codeMs, fixMs }) => {
    const at = Math.max(0, ...dependsOn.map((other) => submitted.get(other) ?? 0)) + codeMs;
    submitted.set(key, at);
    return at + (fixMs > 0 ? 2 * reviewMs + fixMs : 0) + Math.max(gateMs, reviewMs);
  });
  return Math.max(...ends);
}

/** A layered graph with log-normal times, like the stored ones, from a seed that nothing was tuned to. */
export function generateWorkload({ seed, layers, width }: { seed: number; layers: number; width: number }): Workload {
  const random = seededRandom(seed);
  const normal = (): number => Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random());
  const tasks = Array.from({ length: layers * width }, (_, index) => {
    const above = (Math.floor(index / width) - 1) * width;
    const parents =
      above < 0 ? [] : Array.from({ length: random() < 0.5 ? 1 : 2 }, () => above + Math.floor(random() * width));
    const codeMs = Math.round(8_000 * Math.exp(0.7 * normal()));
    const fixMs = random() < 0.35 ? Math.round(codeMs * 0.4) : 0;
    return { key: `t${index + 1}`, dependsOn: [...new Set(parents)].map((parent) => `t${parent + 1}`), codeMs, fixMs };
  });
  return { name: `${layers}x${width}, seed ${seed}`, gateMs: 4_000, reviewMs: 1_500, tasks };
}
