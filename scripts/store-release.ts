import "@/e2e/support/forget-settings";
import { mkdir, writeFile } from "node:fs/promises";
import { homedir, hostname, tmpdir } from "node:os";
import { join } from "node:path";
import { runClient } from "@/cli/backup/run-client";
import { byRole } from "@/demo/scripted-model/by-role";
import { startScriptedModel } from "@/demo/scripted-model/start-scripted-model";
import * as story from "@/e2e/stored-releases/story";
import { git, tempDir } from "@/e2e/support/git-fixture";
import { nodeRepo } from "@/e2e/support/node-project";
import { type local, stranger } from "@/e2e/support/people";
import { createTestDatabase } from "@/e2e/support/test-database";
import { version } from "@/package.json";
import { rootRouter } from "@/server/api/root-router";
import { must } from "@/server/core/run/lookup";
import type { Run } from "@/server/core/run/state";
import type { ScribeJob } from "@/server/core/scribe/scribe-job";
import { closeDatabase } from "@/server/platform/db/close-database";
import { prisma } from "@/server/platform/db/prisma";
import { loadOwner } from "@/server/platform/log/load-owner";
import { loadRun } from "@/server/platform/log/load-run";
import { runStream } from "@/server/platform/log/streams";
import { waitFor } from "@/server/platform/log/wait-for";
import { packageRoot } from "@/server/platform/paths";
import { ownerSetupPath } from "@/server/team/access-links";
import { startWorker } from "@/workers/start-worker";

type Api = typeof local;

/** They describe this machine, and an instance does without them. */
const LEFT_OUT = ["Worker", "Pass"];

async function admit(link: string | null, person: typeof story.OWNER): Promise<Api> {
  await stranger.signIn.redeem({ token: link?.split("/").at(-1) ?? "", ...person });
  const { id, name, role } = await prisma().user.findUniqueOrThrow({ where: { email: person.email } });
  return rootRouter.createCaller({
    caller: { actor: { id, name }, role, projectIds: null, credential: { kind: "local" } },
  });
}

/** Waits until the run is as `check` says, with no work open but `open`. */
function until(runId: string, check: (run: Run) => unknown, open = 0): Promise<Run> {
  return waitFor({ stream: runStream(runId) }, async () => {
    const run = await loadRun(runId);
    if (run.halt) throw new Error(run.halt);
    return check(run) && Object.keys(run.work).length === open ? run : undefined;
  });
}

/** Uses the instance as a small team would, and leaves a run in each of the story's states. */
async function use(origin: string, halfway: Promise<void>): Promise<void> {
  const owner = await admit(await ownerSetupPath(), story.OWNER);
  const member = await admit(
    (await owner.team.invite({ email: story.MEMBER.email, role: "member" })).path,
    story.MEMBER,
  );
  await owner.models.connect({ provider: "openai-compatible", ...story.MODEL_KEY });
  await owner.agents.save({ text: story.AGENT });
  const { projectId } = await owner.projects.add({ origin, name: "shop" });
  const file = async (key: (typeof story.RUNS)[number]): Promise<string> => {
    const { runId } = await member.briefs.file({ projectId, brief: `# Add ${key}\n` });
    await until(runId, ({ status }) => status === "needs-human");
    if (key !== "unsigned" && key !== "cancelled") await owner.plans.sign({ runId, version: 1 });
    return runId;
  };

  const runId = await file("merged");
  const { integration } = await until(runId, ({ status }) => status === "ready");
  await owner.runs.approve({ runId, commit: must(integration, "branch").head });
  await until(runId, ({ status }) => status === "merged");
  for (const id of await owner.lessons.sendScribe({ runId }))
    await waitFor({ stream: runStream(id) }, async () => (await loadOwner<ScribeJob>(id)).outcome ?? undefined);
  for (const lesson of await owner.lessons.list({ projectId }))
    await owner.lessons.decide({
      projectId,
      id: lesson.id,
      decision: "approved",
      advice: { ...lesson, roles: ["coder"] },
    });

  await owner.runs.cancel({ runId: await file("cancelled") });
  await file("unsigned");
  await until(await file("ready"), ({ status }) => status === "ready");
  await file("halfway");
  await halfway;
}

/** Plain SQL that any client can run, with nothing of this machine in it. */
async function dump(origin: string): Promise<string> {
  const args = ["--inserts", "--no-owner", "--no-privileges", "--exclude-schema=bullmq"];
  args.push(...LEFT_OUT.map((table) => `--exclude-table-data="${table}"`));
  const sql = (await runClient({ program: "pg_dump", args, connect: true, failure: "The dump failed" }))
    .replace(/^(--\n-- .*\n--\n+|-- Dumped .*\n|\\(un)?restrict .*\n?|SET transaction_timeout.*\n)/gm, "")
    .replaceAll(origin, story.ORIGIN);
  const blobs = await prisma().blob.findMany();
  const text = [sql, ...blobs.map(({ bytes }) => Buffer.from(bytes).toString())].join("\n");
  const { hostname: registry = "" } = URL.parse(process.env.npm_config_registry ?? "") ?? {};
  const ours = [packageRoot(), `${tmpdir()}/millwright`, `${homedir()}/`, `"${hostname()}"`, `'${hostname()}'`];
  const leak = [...ours, ...(registry && registry !== "127.0.0.1" ? [registry] : [])].find((each) =>
    text.includes(each),
  );
  if (leak) throw new Error(`The fixture would hold ${leak}.`);
  return `${sql.trim()}\n`;
}

const database = await createTestDatabase();
const script = byRole(story.ROLES);
let reachHalfway = (): void => {};
const halfway = new Promise<void>((resolve) => {
  reachHalfway = resolve;
});
const model = await startScriptedModel((request) => {
  if (request.issue !== "halfway" || request.step === 0) return script(request);
  // This reply never comes, so the dump is what a crash in the middle of an attempt leaves.
  reachHalfway();
  return new Promise(() => {});
});
Object.assign(process.env, model.env(), {
  DATABASE_URL: database.url,
  MILLWRIGHT_HOME: tempDir(),
  MILLWRIGHT_SECRET_KEY: story.SECRET_KEY,
});
const worker = await startWorker("standing");
try {
  const origin = await nodeRepo();
  await use(origin, halfway);
  const folder = join(packageRoot(), "e2e", "stored-releases", version);
  const sql = await dump(origin);
  await mkdir(folder, { recursive: true });
  await writeFile(join(folder, "database.sql"), sql);
  await writeFile(join(folder, "repository.fast-export"), `${await git(origin, "fast-export", "--all")}\n`);
  console.log(`Wrote ${folder}, with a database of ${Math.round(sql.length / 1000)} KB.`);
} finally {
  await model.close();
  await worker.stop();
  await closeDatabase().finally(database.drop);
}
