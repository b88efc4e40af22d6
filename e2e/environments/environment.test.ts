import { expect, test } from "vitest";
import { call, steps, submitPlan, writeAndSubmit } from "@/demo/scripted-model/by-role";
import { pool } from "@/server/platform/db/pool";
import { api, useFactory } from "../support/factory";
import { commitFiles, makeRepo } from "../support/git-fixture";
import { moduleFiles, moduleIssue, NODE_SETTINGS, nodeRepo } from "../support/node-project";
import { serveDuringTest } from "../support/sandbox-fixture";

const factory = useFactory();
const planner = submitPlan([moduleIssue("a")]);
const one = { planner, coder: writeAndSubmit(moduleFiles("a")) };
const SECRET = "first-line-of-it\nsecond-line-of-it";

async function addProject(files) {
  const repo = await nodeRepo(files);
  return { repo, ...(await api.projects.add({ origin: repo })) };
}

test("a coder reads references, but no secret; and a secret that it commits stops the issue", async () => {
  const { repo, projectId } = await addProject();
  const other = await makeRepo({ "guide.md": "Use teal." });
  const { projectId: referenceId } = await api.projects.add({ origin: other });
  await api.environments.setReference({ projectId, name: "style", referenceId });
  await commitFiles(other, { "guide.md": "Use mauve." });
  await api.environments.setSecret({ projectId, name: "TOKEN", value: `${SECRET.replace("\n", "\r\n")}\r\n` });
  const coder = steps(
    call("bash", { command: 'echo "<$TOKEN>" | tee /tmp/token; touch /reference/style/new' }),
    call("read", { path: "/tmp/token", offset: 1, limit: 1 }),
    call("read", { path: "/reference/style/guide.md" }),
    call("bash", { command: "cp /tmp/token src/a.js" }),
    call("submit_work", { summary: "Done." }),
  );
  const run = await factory.run({ repo, roles: { planner, coder } });

  const sent = JSON.stringify(run.requests("coder"));
  for (const text of ["is at /reference/style", "Use teal.", "Read-only file system", "<[redacted:"])
    expect(sent).toContain(text);
  expect(JSON.stringify(run.requests())).not.toContain("line-of-it");
  expect(run.outcome.status).toBe("needs-human");
  expect(Object.values((await run.state()).findings)).toMatchObject([
    { severity: "S1", summary: expect.stringContaining("the secret variable TOKEN") },
  ]);
});

test("bad input changes nothing, and what is removed or archived leaves no secret behind", async () => {
  const { projectId } = await addProject();
  const { setSecret, setRegistry, setReference, remove } = api.environments;
  const stored = async () =>
    (await pool().query("SELECT FROM secrets WHERE name LIKE $1", [`%${projectId}%`])).rowCount;
  const registry = { kind: "npm", url: "https://npm.example.com", scope: "acme" };
  await expect(setSecret({ projectId, name: "A B", value: SECRET })).rejects.toThrow(/letters, digits/);
  await expect(setSecret({ projectId, name: "PATH", value: SECRET })).rejects.toThrow(/for itself/);
  await expect(setSecret({ projectId, name: "A", value: "true" })).rejects.toThrow(/too short/);
  await expect(
    setRegistry({ projectId, registry: { ...registry, url: "https://me:pw@npm.example.com" }, password: SECRET }),
  ).rejects.toThrow(/no password/);
  await expect(setReference({ projectId, name: "me", referenceId: projectId })).rejects.toThrow(/its own/);
  await expect(remove({ projectId, part: "secrets", id: "A" })).rejects.toThrow(/not among/);
  expect(await stored()).toBe(0);

  await Promise.all(["A", "B"].map((name) => setSecret({ projectId, name, value: SECRET })));
  await setRegistry({ projectId, registry, password: SECRET });
  await setRegistry({ projectId, registry: { ...registry, url: "https://new.example.com" }, password: SECRET });
  await remove({ projectId, part: "secrets", id: "A" });
  expect((await api.projects.get({ projectId })).settings.environment).toEqual({
    secrets: ["B"],
    registries: [{ kind: "npm", url: "https://new.example.com/", scope: "@acme" }],
    references: [],
  });
  expect(await stored()).toBe(2);
  await api.projects.archive({ projectId });
  expect(await stored()).toBe(0);
});

test("the project's check streams its output, with the environment, and then gives a verdict", async () => {
  const gate = '  - name: token\n    run: set -u; echo "token is $TOKEN"\n';
  const { projectId } = await addProject({ "millwright.yml": NODE_SETTINGS + gate });
  const check = async () => {
    const news = [];
    for await (const each of await api.environments.check({ projectId })) news.push(each);
    return { verdict: news.pop(), output: news.map(({ text }) => text).join("") };
  };
  expect(await api.environments.testConnection({ projectId })).toMatchObject({ branch: "main" });
  expect((await check()).verdict).toMatchObject({ passed: false, text: expect.stringContaining("The check failed.") });
  await api.environments.setSecret({ projectId, name: "TOKEN", value: SECRET });
  expect(await check()).toMatchObject({
    verdict: { passed: true },
    output: expect.stringContaining("[token] token is [redacted]"),
  });
});

test("a missing toolchain is named before any model is called, even where the plan is signed in advance", async () => {
  const repo = await nodeRepo({ ".nvmrc": "v9.1.0\r\n" });
  const run = await factory.run({ repo, roles: one });
  expect(run.outcome.status).toBe("needs-human");
  expect((await run.state()).readiness.text).toMatch(/^\.nvmrc asks for Node 9\.1\.0, and .*nvm install 9\.1\.0/);
  expect(run.requests()).toEqual([]);

  await commitFiles(repo, { ".nvmrc": process.version });
  await api.runs.answer({ runId: run.runId, answer: "Mended." });
  expect((await run.settled()).status).toBe("ready");
});

test("a refused host is shown on the run, and allowing it takes effect in that run", async () => {
  const host = await serveDuringTest((_, response) => response.end("here"));
  const repo = await nodeRepo({ "millwright.yml": `setup: curl -fsS http://${host}/tool\n${NODE_SETTINGS}` });
  const run = await factory.run({ repo, roles: one, autoSign: false });
  const { refusedHosts } = await run.until((state) => state.refusedHosts.length > 0);
  expect(refusedHosts).toEqual([host]);
  expect(run.requests()).toEqual([]);

  expect((await run.settled()).needs).toMatchObject([{ kind: "question", hosts: [host] }]);
  await expect(api.runs.allowHost({ runId: run.runId, host: "other.example" })).rejects.toThrow(`refused: ${host}.`);
  await api.runs.allowHost({ runId: run.runId, host });
  expect((await run.settled()).needs).toMatchObject([{ kind: "sign", detail: "" }]);
  expect((await run.state()).policy.allowedHosts).toEqual([host]);
});

test("allowing a host clears the doubts that its refusal raised about a plan", async () => {
  const host = await serveDuringTest((_, response) => response.end("here"));
  const repo = await nodeRepo({ "millwright.yml": `setup: curl -fsS http://${host}/tool\n${NODE_SETTINGS}` });
  const run = await factory.run({ repo, roles: one });
  expect(run.outcome.needs).toMatchObject([{ kind: "sign", hosts: [host], revise: true }]);
  await api.runs.allowHost({ runId: run.runId, host });
  expect((await run.settled()).status).toBe("ready");
});

test("a registry that is down while a commit is gated uses up no attempt", async () => {
  let isDown = false;
  const host = await serveDuringTest((_, response) => response.writeHead(isDown ? 503 : 404).end("{}"));
  const install = `npm view --fetch-retries 0 --registry http://${host} left-pad 2>&1 | tee /dev/stderr | grep -q E404`;
  const { repo, projectId } = await addProject({ "millwright.yml": `setup: ${install}\n${NODE_SETTINGS}` });
  await api.projects.update({ projectId, settings: { allowedHosts: [host] } });
  // A new manifest needs a new install.
  const coder = () => {
    isDown = true;
    return writeAndSubmit({ ...moduleFiles("a"), "src/package.json": "{}" });
  };
  const run = await factory.start({
    repo,
    roles: { planner: submitPlan([moduleIssue("a", { claims: ["src/package.json"] })]), coder },
  });
  await run.until(({ work }) =>
    Object.values(work).some(({ delay }) => /registry is not answering/.test(delay?.reason)),
  );
  isDown = false;
  expect(await run.settled()).toMatchObject({ status: "ready", issues: [{ attempts: 1 }] });
});
