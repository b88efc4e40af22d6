import { execSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { submitPlan } from "@/demo/scripted-model/by-role";
import { startScriptedModel } from "@/demo/scripted-model/start-scripted-model";
import { pool } from "@/server/platform/db/pool";
import { api, useFactory } from "../support/factory";
import { createHome } from "../support/instance";
import { moduleFiles, moduleIssue, nodeRepo } from "../support/node-project";
import { agents, HARNESS_HOME, INSTALL_MS } from "../support/outside-agents";
import { startPodman } from "../support/podman";

const factory = useFactory();

// `npm run check:harnesses` runs every harness under every driver, which takes minutes.
const all = process.env.npm_lifecycle_event === "check:harnesses";
const builtIn = {
  harness: { kind: "built-in" },
  model: "anthropic:scripted",
  shell: (command) => ({ tool: "bash", input: { command } }),
  ours: (tool, input) => ({ tool, input }),
};
const executors = { "built-in": builtIn, ...(all ? agents : { "claude-code": agents["claude-code"] }) };

function processList() {
  const read = (pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "utf8");
    } catch {
      return "";
    }
  };
  return readdirSync("/proc").map(read).join("\n");
}

async function wholeDatabase() {
  const { rows } = await pool().query(`SELECT tablename FROM pg_tables WHERE schemaname = 'public'`);
  const tables = await Promise.all(rows.map(({ tablename }) => pool().query(`SELECT * FROM "${tablename}"`)));
  return tables
    .flatMap((table) => table.rows.flatMap(Object.values))
    .map((cell) => (Buffer.isBuffer(cell) ? String(cell) : JSON.stringify(cell)))
    .join("\n");
}

/** Claude Code needs a library, and ACP a Perl module, that Debian's images have and the one made for tests lacks. */
function completeImage({ podman, env }) {
  const paths = execSync("realpath /usr/lib/*/librt.so.1 /usr/lib/*/perl-base", { encoding: "utf8" });
  const container = podman("create", env.MILLWRIGHT_IMAGE, "true").trim();
  for (const path of paths.trim().split("\n")) podman("cp", path, `${container}:${path}`);
  podman("commit", container, env.MILLWRIGHT_IMAGE);
  podman("rm", container);
}

afterEach(() => api.harnesses.save({ role: "default", harness: null }));

describe.each(all ? ["bubblewrap", "container"] : ["bubblewrap"])("%s", (driver) => {
  let engine: Awaited<ReturnType<typeof startPodman>> | undefined;
  beforeAll(async () => {
    engine = driver === "container" ? await startPodman() : undefined;
    if (engine) completeImage(engine);
    const env = { MILLWRIGHT_HOME: HARNESS_HOME, MILLWRIGHT_SANDBOX: driver, ...engine?.env };
    for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  }, INSTALL_MS);
  afterAll(async () => {
    await engine?.stop();
    vi.unstubAllEnvs();
  });

  test.each(Object.entries(executors))(
    "a brief completes with %s in every role, metered exactly, and the key is nowhere",
    async (_, { harness, model: id, shell, ours }) => {
      const model = factory.model();
      for (const [name, value] of Object.entries(model.env(id.split(":")[0]))) vi.stubEnv(name, value);
      await api.models.save({ default: id });
      await api.harnesses.save({ role: "default", harness });
      const marker = randomBytes(8).toString("hex");
      const writes = Object.entries(moduleFiles("a")).map(([path, text]) => `cat > ${path} <<'END'\n${text}END`);
      // Counted, since the log's redaction would hide a key that was printed.
      const count = (pattern) => `$(grep -rasoh '${pattern}' /proc/[0-9]*/{environ,cmdline} /tmp /workspace | wc -l)`;
      const look = `echo "keys ${count("scripted-[0-9a-f]\\{32\\}")}, paths ${count("PATH=/")}, ${marker}"`;
      let processes = "";
      const orTitle = (part) => (request) => (request.tools.length === 0 ? { text: "A title" } : part(request));
      const submit = (name, input) => orTitle(() => ({ calls: [ours(name, input)] }));
      const run = await factory.run({
        repo: await nodeRepo(),
        roles: {
          planner: submit("submit_plan", submitPlan([moduleIssue("a")]).calls[0].input),
          "plan-reviewer": submit("submit_review", { findings: [] }),
          reviewer: submit("submit_review", { findings: [] }),
          coder: orTitle(({ results }) => {
            processes += processList();
            return {
              calls: [
                results.length === 0 ? shell([...writes, look].join("\n")) : ours("submit_work", { summary: "Done." }),
              ],
            };
          }),
        },
      });

      expect(run.outcome, run.outcome.needs[0]?.detail).toMatchObject({
        status: "ready",
        issues: [{ status: "merged", attempts: 1 }],
      });
      expect(await run.show("src/a.js")).toContain('"a"');
      const sum = (part) => run.requests().reduce((total, { usage }) => total + usage[part], 0);
      expect(run.outcome.usage).toMatchObject({ inputTokens: sum("inputTokens"), outputTokens: sum("outputTokens") });
      const { tools, results } = run.requests("coder").findLast((request) => request.results.length > 0);
      expect(tools).toContain(shell("").tool);
      expect(results[0].text).toMatch(/keys 0, paths [1-9]/);

      const { runId } = run;
      const pages = await Promise.all([api.views.run({ runId }), api.views.evidence({ runId }), api.models.settings()]);
      const places = { processes, database: await wholeDatabase(), pages: JSON.stringify(pages) };
      expect(places.database).toContain(marker);
      for (const [place, text] of Object.entries(places)) expect(text.includes(model.apiKey), place).toBe(false);
    },
    INSTALL_MS,
  );
});

test("a harness that cannot use its role's model, or is misspelt, is refused before the run starts", async () => {
  await api.models.save({ default: "anthropic:scripted" });
  const brief = { repo: await nodeRepo(), roles: {} };
  vi.stubEnv("MILLWRIGHT_HARNESS_PLAN_REVIEWER", "codex");
  await expect(factory.start(brief)).rejects.toThrow(/plan-reviewer cannot start. Codex cannot use/);
  vi.stubEnv("MILLWRIGHT_HARNESS", "claude");
  await expect(factory.start(brief)).rejects.toThrow(/MILLWRIGHT_HARNESS is not a harness/);
  vi.unstubAllEnvs();
});

test("a key that the provider echoes reaches neither the terminal, the worker's log nor the run's", async () => {
  const model = await startScriptedModel(() => ({ status: 400, message: `No such key as ${model.apiKey}` }));
  const home = await createHome({ ...model.env(), MILLWRIGHT_LOG_LEVEL: "trace" });
  onTestFinished(() => Promise.all([model.close(), home.remove()]));
  const repo = await nodeRepo({ "brief.md": "Build it." });
  const ran = await home.run(["run", "--repo", repo, "--brief", `${repo}/brief.md`, "--json"]);
  const events = await home.run(["events", "--run", JSON.parse(ran.stdout).runId]);
  for (const text of [ran.stdout, ran.stderr, events.stdout]) {
    expect(text).toContain("No such key as");
    expect(text).not.toContain(model.apiKey);
  }
});
