import { beforeAll, expect, onTestFinished, test } from "vitest";
import { byRole, submitPlan, writeAndSubmit } from "@/demo/scripted-model/by-role";
import { startScriptedModel } from "@/demo/scripted-model/start-scripted-model";
import { liveWorkers } from "@/server/platform/queue/leases";
import { useDatabase } from "../support/database";
import { eventually, untilRun, useForgeProjects } from "../support/forge-projects";
import { createHome, spawnCli } from "../support/instance";
import { moduleFiles, moduleIssue } from "../support/node-project";

useDatabase();
const projects = useForgeProjects();
let model: Awaited<ReturnType<typeof startScriptedModel>>;
beforeAll(async () => {
  const roles = { planner: submitPlan([moduleIssue("a")]), coder: writeAndSubmit(moduleFiles("a")) };
  model = await startScriptedModel(byRole(roles));
  return model.close;
});

test("a worker killed after each kind of outward act still leaves one pull request and one comment", async () => {
  const { DATABASE_URL, MILLWRIGHT_HOME: home } = process.env;
  const start = async () => spawnCli(["worker"], { home, env: { DATABASE_URL, ...model.env() } });
  let worker = await start();
  onTestFinished(async () => {
    worker.child.kill();
    await worker.child;
  });
  await eventually(liveWorkers).toHaveLength(1);
  const project = await projects.add({ settings: { autonomy: { level: "lights-out" } } });
  const issue = await project.open("ada");

  const killedAt = new Set();
  let restarted = Promise.resolve();
  projects.forge().meanwhile = async (call) => {
    const act = call.replace(/\/(api\/v1\/repos\/)?bot\/[^/]+/, "").replace(/\/[\da-f]+\b/g, "/N");
    if (/^GET|upload-pack/.test(call) || killedAt.has(act)) return;
    killedAt.add(act);
    restarted = restarted.then(async () => {
      worker.child.kill("SIGKILL");
      await worker.child;
      worker = await start();
    });
    await restarted;
  };
  await project.label(issue, "factory");
  await untilRun(await project.runOf(issue), ({ forge }) => forge.finished);

  expect([...killedAt]).toEqual(
    expect.arrayContaining([
      "DELETE /issues/N/labels/N",
      "PATCH /issues/comments/N",
      "POST /git-receive-pack",
      "POST /issues/N/comments",
      "POST /issues/N/labels",
      "POST /pulls",
      "POST /pulls/N/merge",
      "POST /statuses/N",
    ]),
  );
  const pulls = await project.as("bot", "GET ~/pulls?state=all");
  expect(pulls).toMatchObject([{ merged: true }]);
  expect(await project.as("bot", `GET ~/statuses/${pulls[0].head.sha}`)).toHaveLength(1);
  expect(await project.said(issue)).toEqual([expect.stringContaining("has merged")]);
  expect(await project.labels(issue)).toEqual(["factory", "factory:approved"]);
  expect(await project.runsOf(issue)).toHaveLength(1);
}, 600_000);

test("`run --forge` takes an issue's URL to a pull request, and merges nothing", async () => {
  const forge = projects.forge();
  const { origin, as, open, labels } = await forge.addRepository();
  await as("bot", "PATCH ~", { private: true });
  const issue = await open("ada");
  const home = await createHome(model.env());
  onTestFinished(home.remove);
  const args = ["run", "--repo", origin, "--brief", origin.replace(".git", `/issues/${issue}`), "--yes", "--json"];
  const run = (env) => home.run([...args, "--forge", "gitea"], { env });
  expect(await run({})).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("Set GITEA_TOKEN") });

  const { exitCode, stdout, stderr } = await run({ GITEA_TOKEN: forge.token });
  expect(exitCode, stderr).toBe(0);
  const [pull] = await as("bot", "GET ~/pulls");
  expect(JSON.parse(stdout)).toMatchObject({ status: "ready", branch: pull.head.ref, pullRequestUrl: pull.html_url });
  expect(pull).toMatchObject({ merged: false, body: expect.stringMatching(/^Closes #1/) });
  expect(await labels(issue)).toEqual(["factory:needs-human"]);
  expect(stdout + stderr).not.toContain(forge.token);
});
