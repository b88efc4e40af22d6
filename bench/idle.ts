import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "@playwright/test";
import { byRole, submitPlan, writeAndSubmit } from "@/demo/scripted-model/by-role";
import { startScriptedModel } from "@/demo/scripted-model/start-scripted-model";
import { apiClient, OWNER, PASSWORD, signIn } from "@/e2e/browser/support/fixtures";
import { tempDir } from "@/e2e/support/git-fixture";
import { spawnCli, untilPrinted } from "@/e2e/support/instance";
import { moduleFiles, moduleIssue, nodeRepo } from "@/e2e/support/node-project";
import { childrenOf, commandOf } from "@/e2e/support/processes";
import config from "@/playwright.config";
import { verdict } from "./support";

const REST_MS = 45_000;
const PAGES = ["/", "/runs", "/issues", "/projects", "/agents", "/analytics", "/health", "/audit", "/settings/models"];

function treeOf(pid: number): number[] {
  return [pid, ...childrenOf(pid).flatMap(treeOf)];
}

/** Proportional set size, which counts a page that processes share once in all. */
function megabytesOf(pid: number): number {
  try {
    return Number(/^Pss: +(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, "utf8"))?.[1] ?? 0) * 1.024e-3;
  } catch {
    // It has just ended.
    return 0;
  }
}

async function measure(when: string, { launcher, home }: { launcher: number; home: string }): Promise<void> {
  await sleep(REST_MS);
  const database = treeOf(Number.parseInt(readFileSync(join(home, "postgres/data/postmaster.pid"), "utf8"), 10));
  const parts: Record<string, number> = {};
  for (const pid of new Set([...treeOf(launcher), ...database])) {
    const part = database.includes(pid) ? "database" : (/ (web|worker)\b/.exec(commandOf(pid))?.[1] ?? "launcher");
    parts[part] = (parts[part] ?? 0) + megabytesOf(pid);
  }
  const sizes = Object.entries(parts).map(([part, size]) => `${part} ${Math.round(size)}`);
  const total = Object.values(parts).reduce((sum, size) => sum + size, 0);
  verdict(`Idle ${when} (${sizes.join(", ")}), MB`, Math.round(total), 500);
}

/** A run and a look at the pages. Gives the secrets that passed through the instance. */
async function use({ url, setupUrl }: { url: string; setupUrl: string }): Promise<string[]> {
  await apiClient(url).signIn.redeem.mutate({ token: setupUrl.split("/").at(-1) ?? "", ...OWNER, password: PASSWORD });
  const browser = await chromium.launch(config.use?.launchOptions);
  try {
    const page = await browser.newPage({ baseURL: url });
    const { api } = await signIn({ page, url, email: OWNER.email });
    const { token } = await api.account.createToken.mutate({ name: "bench", days: null });
    const { projectId } = await api.projects.add.mutate({ origin: await nodeRepo() });
    const { runId } = await api.briefs.file.mutate({ projectId, brief: "# Add three modules", autoSign: true });
    const byToken = apiClient(url, { authorization: `Bearer ${token}` });
    for (let status = ""; status !== "ready"; await sleep(500)) {
      status = (await byToken.views.runs.query({})).items[0]?.status ?? "";
      if (status === "needs-human") throw new Error("The run stopped for a person.");
    }
    for (const path of [...PAGES, ...["", "/plan", "/merge"].map((tab) => `/runs/${runId}${tab}`)]) {
      await page.goto(path);
      await sleep(500);
    }
    return [
      PASSWORD,
      token,
      ...(await page.context().cookies()).map(({ value }) => value).filter((value) => value.length > 60),
    ];
  } finally {
    await browser.close();
  }
}

/** `millwright start` with its private Postgres: its memory at rest, and whether its most talkative log holds a secret. */
export async function idle(): Promise<void> {
  const script = byRole({
    planner: submitPlan(["a", "b", "c"].map((key) => moduleIssue(key))),
    coder: ({ issue = "" }) => writeAndSubmit(moduleFiles(issue)),
  });
  // The first reply is an outage that quotes the key, as some providers' errors do.
  const model = await startScriptedModel((request) =>
    model.requests.length === 1 ? { status: 500, message: `No luck with ${model.access().apiKey}` } : script(request),
  );
  const home = tempDir();
  const { child } = await spawnCli(["start", "--port", "0"], {
    home,
    env: { ...model.env(), MILLWRIGHT_LOG_LEVEL: "trace" },
  });
  const secrets = [model.apiKey];
  try {
    const [url = "", setupUrl = ""] = (await untilPrinted(child, /Ctrl\+C/)).match(/https?:\/\/\S+/g) ?? [];
    const instance = { launcher: child.pid as number, home };
    await measure("after the first start", instance);
    secrets.push(...(await use({ url, setupUrl })));
    await measure("after a run and some pages", instance);
  } finally {
    child.kill();
    await Promise.all([child, model.close()]);
  }
  secrets.push(...["secret-key", "postgres-password"].map((name) => readFileSync(join(home, name), "utf8").trim()));
  const log = [(await child).stderr, readFileSync(join(home, "postgres/log"), "utf8")].join("\n");
  const leaked = secrets.filter((secret) => log.includes(secret));
  verdict(`Of ${secrets.length} secrets, in the ${log.split("\n").length} lines of the logs`, leaked.length, 0);
}
