import { expect, onTestFinished, test } from "vitest";
import { byRole, call, submitPlan, writeAndSubmit } from "@/demo/scripted-model/by-role";
import { startScriptedModel } from "@/demo/scripted-model/start-scripted-model";
import { prisma } from "@/server/platform/db/prisma";
import { readEvents } from "@/server/platform/log/read-events";
import { runStream } from "@/server/platform/log/streams";
import { useDatabase } from "../support/database";
import { api } from "../support/factory";
import { runCli, spawnCli } from "../support/instance";
import { moduleFiles, moduleIssue, nodeRepo } from "../support/node-project";
import { briefFile } from "../support/run-brief";
import { sampleImage } from "../support/sample-image";
import { SERVED_MODELS } from "../support/served-models";

const TURNS = 100;
const MESSAGE = "Keep the module's name short.";
/** About 2,300 tokens. */
const notes = (turn) => `Note ${turn} says what the module is for, and says it at some length.\n`.repeat(130);
const attempt = (name) => writeAndSubmit({ ...moduleFiles("a"), "src/a.js": `module.exports = "${name}";\n` });

useDatabase();

// `npm run check:providers` runs them all. Shorter conversations with each are in workers/agent/model.
const chosen = SERVED_MODELS.filter(({ title }) => process.env.ALL_PROVIDERS || title === "bedrock anthropic");

test.each(chosen)(
  "on $title, a run goes through a fix, a message, two compactions, the stronger model, an image and a killed worker",
  async ({ title, provider, names, choice, catalogue, caches }) => {
    let turn = 0;
    const events = {
      10: () => ({ calls: [...call("read", { path: "mock.png" }).calls, ...call("glob", { pattern: "src/*" }).calls] }),
      20: async () =>
        void (await api.issues.message({
          runId: (await prisma().run.findFirst({ orderBy: { filedAt: "desc" } })).id,
          issue: "a",
          text: MESSAGE,
        })),
      30: () => attempt("wrong"),
      45: async () => void (child.kill("SIGKILL") && (await child)),
      60: () => attempt("still wrong"),
      [TURNS]: () => attempt("a"),
    };
    const coder = async ({ tools }) => {
      if (tools.length === 0) return { text: `I have read the notes up to ${turn}.` };
      const reply = (await events[++turn]?.()) ?? call("read", { path: `notes/${turn}.txt` });
      return { ...reply, reasoning: `This is turn ${turn}.` };
    };
    const model = await startScriptedModel(byRole({ planner: submitPlan([moduleIssue("a")]), coder }), { catalogue });
    onTestFinished(() => model.close());
    await api.models.save({ stronger: `${provider}:${names[1]}`, efforts: { coder: "medium" } });
    const files = Object.fromEntries(Array.from({ length: TURNS }, (_, each) => [`notes/${each}.txt`, notes(each)]));
    const repo = await nodeRepo({ ...files, "mock.png": await sampleImage("teal") });
    const { DATABASE_URL, MILLWRIGHT_HOME: home } = process.env;
    const options = { home, env: { DATABASE_URL, ...model.env(provider, choice) } };

    const { child } = await spawnCli(["run", "--repo", repo, "--brief", await briefFile(), "--yes"], options);
    const killed = await child;
    const resumed = await runCli(["resume", "--json"], options);

    expect(model.refusals.map(({ rule, message }) => `${rule}: ${message}`)).toEqual([]);
    expect(killed.signal, killed.stderr).toBe("SIGKILL");
    expect(resumed.exitCode, resumed.stderr).toBe(0);
    const { runId, issues } = JSON.parse(resumed.stdout);
    await api.runs.cancel({ runId });
    expect(issues).toEqual([{ key: "a", status: "merged", attempts: 3, reason: null }]);

    const asked = model.requests.filter(({ role, tools }) => role === "coder" && tools.length > 0);
    expect(asked.map((request) => request.model)).toEqual([...Array(60).fill(names[0]), ...Array(40).fill(names[1])]);
    expect(asked[10].images).toHaveLength(1);
    expect(asked[20].prompt).toContain(MESSAGE);
    expect(asked[45].body).toEqual(asked[44].body);

    const log = await readEvents({ stream: runStream(runId), after: 0, limit: 100_000 });
    expect(log.filter(({ data }) => data.turn?.kind === "compaction").length).toBeGreaterThanOrEqual(2);
    const paid = log.filter(({ type, data }) => type === "model.settled" && data.reservation.role === "coder");
    const sum = (field) => paid.reduce((total, { data }) => total + data.usage[field], 0);
    const hitRate = sum("cacheReadTokens") / sum("inputTokens");
    if (process.env.ALL_PROVIDERS) console.log(`${title} read ${(hitRate * 100).toFixed(1)}% from cache`);
    if (caches) expect(hitRate).toBeGreaterThanOrEqual(0.85);
  },
);
