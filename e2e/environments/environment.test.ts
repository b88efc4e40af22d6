import { expect, test, vi } from "vitest";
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

async function checked(projectId) {
  await expect.poll(async () => (await api.checks.get({ projectId })).status).not.toBe("running");
  return api.checks.get({ projectId });
}

test("adding a project checks it, the result names its mend, and a run takes over its passes", async () => {
  const gate = '  - name: token\n    run: set -u; echo "token is $TOKEN"\n';
  const origin = await nodeRepo({ "millwright.yml": NODE_SETTINGS + gate });
  vi.stubEnv("MILLWRIGHT_CHECK_ON_ADD", undefined);
  const { projectId } = await api.projects.add({ origin });
  const forRun = await api.projects.add({ origin: await nodeRepo(), forRun: true });
  vi.unstubAllEnvs();
  expect(await api.checks.get(forRun)).toBeNull();
  const { commit } = await api.environments.testConnection({ projectId });
  const mend = { kind: "set-variable", name: "TOKEN" };
  expect((await checked(projectId)).result).toMatchObject({ passed: false, commit, problems: [{ cause: { mend } }] });

  await api.environments.setSecret({ projectId, name: "TOKEN", value: SECRET });
  await api.checks.start({ projectId });
  expect(await checked(projectId)).toMatchObject({ status: "done", result: { passed: true } });
  expect(await api.checks.output({ projectId })).toContain("[token] token is [redacted]");
  expect(JSON.stringify((await pool().query(`SELECT * FROM "ProjectCheck", "Pass"`)).rows)).not.toContain("line-of-it");

  const run = await factory.run({ repo: origin, roles: one, autoSign: false });
  const validations = `SELECT data->'validation'->>'gate' AS gate FROM "Event"
    WHERE stream = $1 AND type = 'validation.recorded' AND data->'validation'->>'cached' = 'true'`;
  expect((await pool().query(validations, [`run:${run.runId}`])).rows).toEqual([{ gate: "test" }]);
});

test("a check runs once at a time, can be stopped, and is not left running by a dead worker", async () => {
  const { repo, projectId } = await addProject({ "millwright.yml": 'gates: [{ name: test, run: "true" }]' });
  await api.checks.start({ projectId });
  const { result } = await checked(projectId);
  await commitFiles(repo, { "millwright.yml": "gates: [{ name: test, run: echo begun; sleep 600 }]" });
  await Promise.all([api.checks.start({ projectId }), api.checks.start({ projectId })]);
  await expect.poll(() => api.checks.output({ projectId })).toContain("[test] begun");
  const running = await api.checks.get({ projectId });
  expect(running).toMatchObject({ status: "running", progress: { setup: "passed", gates: [{ status: "running" }] } });
  await api.checks.start({ projectId });
  expect((await api.checks.get({ projectId })).startedAt).toEqual(running.startedAt);

  await api.checks.stop({ projectId });
  expect(await api.checks.get({ projectId })).toMatchObject({ status: "stopped", result });

  const abandon = `UPDATE "ProjectCheck" SET "checkId" = 'dead', status = 'running', "seenAt" = now() - interval '1 minute'`;
  await pool().query(`${abandon} WHERE "projectId" = $1`, [projectId]);
  expect(await api.checks.get({ projectId })).toMatchObject({ status: "interrupted", result });
  await commitFiles(repo, { "millwright.yml": "gates: 7" });
  await api.checks.start({ projectId });
  expect((await checked(projectId)).result).toMatchObject({ passed: false, error: expect.stringContaining("gates") });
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

  expect((await run.settled()).needs).toMatchObject([
    { kind: "question", hosts: [host], causes: [{ line: expect.stringContaining("403"), mend: { host } }] },
  ]);
  await expect(api.runs.allowHost({ runId: run.runId, host: "other.example" })).rejects.toThrow(`refused: ${host}.`);
  await api.runs.allowHost({ runId: run.runId, host });
  expect((await run.settled()).needs).toMatchObject([{ kind: "sign", detail: "" }]);
  expect((await run.state()).policy.allowedHosts).toEqual([host]);
});

test("allowing a host clears the doubts that its refusal raised about a plan", async () => {
  const host = await serveDuringTest((_, response) => response.end("here"));
  const repo = await nodeRepo({ "millwright.yml": `setup: curl -fsS http://${host}/tool\n${NODE_SETTINGS}` });
  const run = await factory.run({ repo, roles: one });
  expect(run.outcome.needs).toMatchObject([
    { kind: "sign", hosts: [host], revise: true, causes: [{ mend: { host } }] },
  ]);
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
