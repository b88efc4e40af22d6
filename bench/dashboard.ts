import { chromium } from "@playwright/test";
import { openDatabase } from "@/cli/instance/open-database";
import { apiClient, OWNER, PASSWORD, signIn } from "@/e2e/browser/support/fixtures";
import { tempDir } from "@/e2e/support/git-fixture";
import { spawnCli, untilPrinted } from "@/e2e/support/instance";
import config from "@/playwright.config";
import { pool } from "@/server/platform/db/pool";
import { rebuild } from "@/server/platform/projections/rebuild";
import { seed } from "./dashboard/seed";
import { measureViewers } from "./dashboard/viewers";
import { percentile, verdict } from "./support";

const ROUNDS = 40;

async function timed<T>(task: () => Promise<T>): Promise<[number, T]> {
  const began = performance.now();
  const result = await task();
  return [performance.now() - began, result];
}

async function start(
  home: string,
  ...flags: string[]
): Promise<{ url: string; token: string; stop(): Promise<unknown> }> {
  const { child } = await spawnCli(["start", "--port", "0", ...flags], { home });
  const [url = "", setup = ""] = (await untilPrinted(child, /Ctrl\+C/)).match(/https?:\/\/\S+/g) ?? [];
  await fetch(`${url}/api/health`);
  return { url, token: setup.split("/").at(-1) ?? "", stop: () => Promise.resolve(child.kill()).then(() => child) };
}

async function measureQueries(api: ReturnType<typeof apiClient>, step: string): Promise<void> {
  const { views, analytics } = api;
  const ofRun = (
    name: string,
    query: (runId: string) => Promise<unknown>,
  ): Record<string, (round: number) => Promise<unknown>> => ({
    [name]: (round) => query(`run${round * 7}`),
    [`${name}, large run`]: () => query("large"),
  });
  const queries = {
    frame: () => Promise.all([api.account.me.query(), api.health.glance.query()]),
    inbox: () => views.inbox.query({}),
    runs: () => views.runs.query({}),
    issues: () => views.issues.query({}),
    "issues, searched": () => views.issues.query({ search: "t7" }),
    projects: () => Promise.all([api.projects.list.query(), analytics.runCounts.query()]),
    roadmap: () => analytics.roadmap.query({ projectId: "p1" }),
    analytics: () => analytics.summary.query({}),
    report: () => api.reports.period.query({ days: 30 }),
    health: () => api.health.overview.query(),
    audit: () => api.audit.list.query({}),
    conversation: () => views.turns.query({ runId: "large", step }),
    ...ofRun("run", (runId) => views.run.query({ runId })),
    ...ofRun("run's report", (runId) => api.reports.run.query({ runId })),
    ...ofRun("plan", (runId) => views.plan.query({ runId })),
    ...ofRun("issue", (runId) => views.issue.query({ runId, issue: "t1" })),
    ...ofRun("merge", (runId) => views.merge.query({ runId })),
  };
  const table: Record<string, { p50: number; p95: number }> = {};
  for (const [name, query] of Object.entries(queries) as [string, (round: number) => Promise<unknown>][]) {
    const samples: number[] = [];
    for (let round = 0; round < ROUNDS; round++) samples.push((await timed(() => query(round)))[0]);
    table[name] = { p50: percentile(samples, 0.5), p95: percentile(samples, 0.95) };
  }
  console.table(table);
  verdict("The slowest page's queries, p95 ms", Math.max(...Object.values(table).map(({ p95 }) => p95)), 100);
}

/** The dashboard over HTTP and in Chromium, on a log of simulated runs. */
export async function dashboard(): Promise<void> {
  const home = tempDir();
  process.env.MILLWRIGHT_HOME = home;
  await (await start(home)).stop();
  const [startMs, warm] = await timed(() => start(home));
  await warm.stop();
  verdict("A warm start answers, ms", startMs, 5_000);

  const database = await openDatabase();
  await seed();
  await rebuild();
  await pool().query("VACUUM ANALYZE");

  const { url, token, stop } = await start(home, "--no-worker");
  const browser = await chromium.launch(config.use?.launchOptions);
  try {
    await apiClient(url).signIn.redeem.mutate({ token, ...OWNER, password: PASSWORD });
    const page = await browser.newPage({ baseURL: url });
    const { api } = await signIn({ page, url, email: OWNER.email });
    const { steps, seq } = await api.views.run.query({ runId: "large" });
    const coder = Object.values(steps).findLast(({ kind, status }) => kind === "code" && status === "running");
    if (!coder?.thread) throw new Error("The large run has no coder.");
    await measureQueries(api, coder.id);

    await page.goto("/runs");
    await page.getByText("Brief large").waitFor();
    const [usableMs] = await timed(async () => {
      await page.goto(`/runs/large?step=${coder.id.split(".")[1]}`);
      await page.getByRole("log").getByText("The parser keeps").last().waitFor();
    });
    verdict(`A run of ${seq} events is usable, ms`, usableMs, 1_000);
    const { usedSize } = await (await page.context().newCDPSession(page)).send("Runtime.getHeapUsage");
    verdict("Its tab's heap, MB", usedSize / 1e6, 150);

    const cookie = (await page.context().cookies()).map(({ name, value }) => `${name}=${value}`).join("; ");
    await measureViewers(page, { url, cookie, runId: "large", after: seq, thread: coder.thread });
  } finally {
    await browser.close();
    await stop();
    await database.release();
  }
}
