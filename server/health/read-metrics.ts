import { prisma } from "@/server/platform/db/prisma";
import { inProjects } from "@/server/platform/trpc/project-scope";
import { isEverythingPaused } from "@/server/runs/everything-paused";
import { readHealth } from "./read-health";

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
  const add = (name: string, help: string, samples: [labels: Record<string, string>, value: number][]): void => {
    const options = {
      name: `millwright_${name}`,
      help,
      labelNames: Object.keys(samples[0]?.[0] ?? {}),
      registers: [registry],
    };
    if (samples.length === 0) return;
    const metric = name.endsWith("_total") ? new Counter(options) : new Gauge(options);
    for (const [labels, value] of samples) metric.inc(labels, value);
  };
  const addSum = (name: string, help: string, field: keyof (typeof spending)[number]["_sum"]): void =>
    add(
      name,
      help,
      spending.map(({ model, role, _sum }) => [{ model, role }, Number(_sum[field])]),
    );

  add("info", "The version of the web app.", [[{ version: health.version }, 1]]);
  add("paused", "1 while everything is paused.", [[{}, Number(paused)]]);
  add("workers", "Workers with a recent heartbeat.", [[{}, health.workers.length]]);
  add(
    "worker_cpu_percent",
    "A worker's CPU use.",
    health.workers.map(({ id, cpuPercent }) => [{ worker: id }, cpuPercent]),
  );
  add(
    "worker_memory_bytes",
    "A worker's resident memory.",
    health.workers.map(({ id, rssBytes }) => [{ worker: id }, rssBytes]),
  );
  add(
    "work_waiting",
    "Work that waits for a worker.",
    health.queue.map(({ kind, waiting }) => [{ kind }, waiting]),
  );
  add(
    "work_running",
    "Work that a worker holds.",
    health.queue.map(({ kind, running }) => [{ kind }, running]),
  );
  add(
    "runs",
    "Runs by status.",
    runs.map(({ status, _count }) => [{ status }, _count]),
  );
  add(
    "inbox_items",
    "What needs a person.",
    inbox.map(({ kind, _count }) => [{ kind }, _count]),
  );
  addSum("model_calls_total", "Settled model calls.", "calls");
  addSum("model_unpriced_calls_total", "Calls whose price is unknown.", "unpricedCalls");
  addSum("model_input_tokens_total", "Input tokens, cached or not.", "inputTokens");
  addSum("model_output_tokens_total", "Output tokens.", "outputTokens");
  addSum("model_cost_usd_total", "The cost of the calls whose price is known.", "usd");
  return registry.metrics();
}
