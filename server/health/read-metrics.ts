import { prisma } from "@/server/platform/db/prisma";
import { inProjects } from "@/server/platform/trpc/project-scope";
import { isEverythingPaused } from "@/server/runs/everything-paused";
import { readHealth } from "./read-health";

type Sample = [labels: Record<string, string>, value: number];

/** In Prometheus's text format. Every figure comes from the database, so any web process gives the same. */
export async function readMetrics(projectIds: string[] | null): Promise<string> {
  const where = inProjects(projectIds);
  const [{ Counter, Gauge, Registry }, health, paused, runs, inbox, spending] = await Promise.all([
    import("prom-client"),
    readHealth(projectIds),
    isEverythingPaused(),
    prisma().run.groupBy({ by: ["status"], where, _count: true }),
    prisma().inboxItem.groupBy({ by: ["kind"], where, _count: true }),
    prisma().spending.groupBy({
      by: ["model", "role"],
      where,
      _sum: { calls: true, unpricedCalls: true, inputTokens: true, outputTokens: true, usd: true },
    }),
  ]);
  const registry = new Registry();
  function add(name: string, help: string, samples: Sample[]): void {
    const [first] = samples;
    if (!first) return;
    const options = { name: `millwright_${name}`, help, labelNames: Object.keys(first[0]), registers: [registry] };
    const metric = name.endsWith("_total") ? new Counter(options) : new Gauge(options);
    for (const [labels, value] of samples) metric.inc(labels, value);
  }
  const byWorker = (field: "cpuPercent" | "rssBytes"): Sample[] =>
    health.workers.map((worker) => [{ worker: worker.id }, worker[field]]);
  const byKind = (field: "waiting" | "running"): Sample[] =>
    health.queue.map((work) => [{ kind: work.kind }, work[field]]);
  const byModel = (field: keyof (typeof spending)[number]["_sum"]): Sample[] =>
    spending.map(({ model, role, _sum }) => [{ model, role }, Number(_sum[field])]);
  const counts = (groups: { _count: number }[]): Sample[] => groups.map(({ _count, ...labels }) => [labels, _count]);

  add("info", "The version of the web app.", [[{ version: health.version }, 1]]);
  add("paused", "1 while everything is paused.", [[{}, Number(paused)]]);
  add("workers", "Workers with a recent heartbeat.", [[{}, health.workers.length]]);
  add("worker_cpu_percent", "A worker's CPU use.", byWorker("cpuPercent"));
  add("worker_memory_bytes", "A worker's resident memory.", byWorker("rssBytes"));
  add("work_waiting", "Work that waits for a worker.", byKind("waiting"));
  add("work_running", "Work that a worker holds.", byKind("running"));
  add("runs", "Runs by status.", counts(runs));
  add("inbox_items", "What needs a person.", counts(inbox));
  add("model_calls_total", "Settled model calls.", byModel("calls"));
  add("model_unpriced_calls_total", "Calls whose price is unknown.", byModel("unpricedCalls"));
  add("model_input_tokens_total", "Input tokens, cached or not.", byModel("inputTokens"));
  add("model_output_tokens_total", "Output tokens.", byModel("outputTokens"));
  add("model_cost_usd_total", "The cost of the calls whose price is known.", byModel("usd"));
  return registry.metrics();
}
