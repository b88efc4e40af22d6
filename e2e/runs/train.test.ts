import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { byAttempt, byIssue, call, steps, submitPlan, writeAndSubmit } from "@/demo/scripted-model/by-role";
import { api, useFactory } from "../support/factory";
import { commitFiles, git } from "../support/git-fixture";
import { moduleFiles, moduleIssue, NODE_SETTINGS, nodeRepo, testFile } from "../support/node-project";

const factory = useFactory();
const approve = call("submit_review", { findings: [] });
const object = call("submit_review", { findings: [{ severity: "S2", summary: "Mend it.", file: "src/a.js" }] });
const plain = ({ issue }) => writeAndSubmit(moduleFiles(issue));
const tried = ({ issues }) =>
  Object.fromEntries(issues.map(({ key, status, attempts }) => [key, `${status} ${attempts}`]));
const chain = submitPlan([moduleIssue("a"), moduleIssue("b", { dependsOn: ["a"] })]);

/** Starts a run whose script can wait for the run's own state. */
async function start(repo, roles, settings) {
  const started = factory.start({ repo, settings, roles: roles((check) => started.then(({ until }) => until(check))) });
  const run = await started;
  return { ...run, outcome: await run.settled() };
}

test("a dependent starts on a submitted commit, and is carried over its fix without another attempt", async () => {
  const fixed = writeAndSubmit({ "src/a.js": '// mended\nmodule.exports = "a";\n' });
  const run = await start(await nodeRepo(), (until) => ({
    planner: chain,
    coder: byIssue({ a: byAttempt(plain, fixed), b: writeAndSubmit(moduleFiles("b", ["a"])) }),
    reviewer: ({ issue, attempt }) =>
      issue === "a" && attempt === 1
        ? until(({ issues }) => issues.b.status === "accepted").then(() => object)
        : approve,
  }));
  expect(tried(run.outcome)).toEqual({ a: "merged 2", b: "merged 1" });
  expect(await run.show("src/a.js")).toContain("mended");
  expect((await run.events()).flatMap(({ type, data }) => (type === "train.landed" ? data.issues : []))).toEqual([
    "a",
    "b",
  ]);
});

test("a failure inherited from a dependency uses up no attempt", async () => {
  const broken = writeAndSubmit({ ...moduleFiles("a"), "src/a.js": 'throw new Error("not yet");\n' });
  const run = await start(await nodeRepo(), (until) => ({
    planner: chain,
    coder: byIssue({
      a: byAttempt(broken, (request) => until(({ issues }) => issues.b.attempts[0].checks).then(() => plain(request))),
      b: writeAndSubmit(moduleFiles("b", ["a"])),
    }),
  }));
  expect(tried(run.outcome)).toEqual({ a: "merged 2", b: "merged 1" });
  expect((await run.state()).issues.b.attempts[0].revision).toBe(1);
});

test("a dependency's fix that conflicts sends the dependent back, with the markers in its workspace", async () => {
  const adding = (name, text) => writeAndSubmit({ ...moduleFiles(name), "list.txt": text });
  const run = await start(await nodeRepo({ "list.txt": "none\n" }), (until) => ({
    planner: submitPlan(["a", "b"].map((key) => moduleIssue(key, { claims: ["list.txt"] }))),
    coder: byIssue({
      a: byAttempt(adding("a", "a\n"), adding("a", "A\n")),
      b: byAttempt(adding("b", "a b\n"), steps(call("read", { path: "list.txt" }), adding("b", "A b\n"))),
    }),
    reviewer: ({ issue, attempt }) =>
      issue === "a" && attempt === 1 ? until(({ issues }) => issues.b.candidate).then(() => object) : approve,
  }));
  expect(tried(run.outcome)).toEqual({ a: "merged 2", b: "merged 2" });
  expect(run.requests("coder", "b").at(-1).results[0].text).toContain("<<<<<<<");
  expect((await run.state()).issues.b.attempts[0].failure).toMatchObject({ cause: "conflict", counted: false });
  expect(await run.show("list.txt")).toBe("A b");
});

test("when a dependency is blocked its dependent stops and keeps its work, and one that only overlapped goes on without it", async () => {
  const run = await start(await nodeRepo(), (until) => ({
    planner: submitPlan([
      moduleIssue("a", { claims: ["docs"] }),
      moduleIssue("b", { dependsOn: ["a"] }),
      moduleIssue("c", { claims: ["docs/c.md"] }),
    ]),
    coder: byIssue({ a: byAttempt(plain, call("give_up", { reason: "Stuck." })), b: plain, c: plain }),
    reviewer: ({ issue }) =>
      issue === "a" ? until(({ issues }) => issues.b.candidate && issues.c.candidate).then(() => object) : approve,
  }));
  expect(run.outcome.issues).toMatchObject([
    { status: "blocked" },
    { reason: expect.stringContaining("depends on a") },
    { status: "merged" },
  ]);
  expect((await run.state()).issues.b.kept).toMatchObject({ commit: expect.any(String) });
  await expect(run.show("src/a.js")).rejects.toThrow();
});

test("of issues that are green alone and red together the train finds which, and the rest merge", async () => {
  const lonely = {
    "test/b.test.js": testFile("b works", 'require("../src/b.js") && !require("node:fs").existsSync("src/a.js")'),
  };
  const run = await start(await nodeRepo(), (until) => ({
    planner: submitPlan(["a", "b", "c"].map((key) => moduleIssue(key))),
    coder: byIssue({
      a: plain,
      b: byAttempt(writeAndSubmit({ ...moduleFiles("b"), ...lonely }), call("give_up", { reason: "No." })),
      c: plain,
    }),
    async reviewer({ issue }) {
      await until(({ issues }) => Object.values(issues).every(({ attempts }) => attempts[0].checks));
      // Whichever of a and b joins the train second gets the blame.
      if (issue === "b") await until(({ issues }) => ["accepted", "merged"].includes(issues.a.status));
      return approve;
    },
  }));
  expect(tried(run.outcome)).toEqual({ a: "merged 1", b: "blocked 2", c: "merged 1" });
  expect(run.requests("coder", "b")[1].prompt).toMatch(/when merged[\s\S]*b works/);
});

test("the train sees that one issue removed a test that another brought", async () => {
  const removing = steps(call("bash", { command: "rm test/a.test.js" }), plain);
  const run = await start(await nodeRepo(), (until) => ({
    planner: submitPlan([moduleIssue("a"), moduleIssue("b", { claims: ["test/a.test.js"] })]),
    coder: byIssue({ a: plain, b: byAttempt(removing, call("give_up", { reason: "No." })) }),
    reviewer: () => until(({ issues }) => issues.b.candidate).then(() => approve),
  }));
  expect(tried(run.outcome)).toEqual({ a: "merged 1", b: "blocked 2" });
  expect(await run.show("test/a.test.js")).toContain("a works");
});

test("issues that each add a dependency to one manifest neither wait nor conflict", async () => {
  const manifest = (more) => `${JSON.stringify({ name: "app", ...more }, null, 2)}\n`;
  const repo = await nodeRepo({ "millwright.yml": `setup: npm ci\n${NODE_SETTINGS}`, "package.json": manifest() });
  await execa("npm", ["install", "--package-lock-only"], { cwd: repo });
  await commitFiles(repo, { "package-lock.json": await readFile(join(repo, "package-lock.json")) });
  const using = (key, name) => ({ [`test/${key}.test.js`]: testFile(`${key} works`, `require("${name}")`) });
  const edited = manifest({ private: true, dependencies: { "is-number": "7.0.0" } });
  const { calls } = writeAndSubmit({ ...using("a", "is-number"), "package.json": edited });
  const claiming = (key) => moduleIssue(key, { claims: ["package.json", `src/${key}.js`, `test/${key}.test.js`] });
  const run = await factory.run({
    repo,
    roles: {
      planner: submitPlan([claiming("a"), moduleIssue("b"), claiming("c")]),
      coder: byIssue({
        a: steps({ calls: calls.slice(0, -1) }, call("install_dependencies", {}), { calls: calls.slice(-1) }),
        // Without a claim, only the dependencies may change.
        b: byAttempt(
          writeAndSubmit({ ...using("b", "ms"), "package.json": manifest({ scripts: { test: "true" } }) }),
          steps(
            call("write", { path: "package.json", content: manifest() }),
            call("change_dependencies", { add: [{ name: "ms", version: "2.1.3" }] }),
            writeAndSubmit({}),
          ),
        ),
        c: writeAndSubmit({ ...moduleFiles("c"), "package.json": manifest({ description: "An app" }) }),
      }),
    },
  });
  expect(run.outcome.status).toBe("ready");
  expect(tried(run.outcome)).toEqual({ a: "merged 1", b: "merged 2", c: "merged 1" });
  expect(JSON.stringify(run.requests("coder", "b").at(-1))).toContain("outside this issue's claims: package.json");
  const { issues, integration } = await run.state();
  expect([issues.a.after, issues.c.after]).toEqual([[], []]);
  expect(JSON.parse(await run.show("package.json"))).toEqual({
    ...JSON.parse(manifest({ private: true, description: "An app" })),
    dependencies: { "is-number": "7.0.0", ms: "^2.1.3" },
  });
  expect(integration.branch.proof.newDependencies).toEqual(["is-number@7.0.0", "ms@^2.1.3"]);
  expect(Object.keys(JSON.parse(await run.show("package-lock.json")).packages)).toEqual(
    expect.arrayContaining(["node_modules/is-number", "node_modules/ms"]),
  );
});

test("a default branch that moves is merged in and tested; an approval outlives that, but not a conflict", async () => {
  const repo = await nodeRepo();
  const resolved = { "src/a.js": '// both\nmodule.exports = "a";\n' };
  // Its first try keeps only the run's side of the tests.
  const settle = byAttempt(
    writeAndSubmit({ ...moduleFiles("a"), ...resolved }),
    writeAndSubmit({ "test/a.test.js": moduleFiles("a")["test/a.test.js"] + testFile("theirs works", "true") }),
  );
  const run = await factory.run({
    repo,
    roles: {
      planner: submitPlan([moduleIssue("a")]),
      coder: (request) => (request.issue === "a" ? plain(request) : settle(request)),
    },
  });
  const { runId } = run;
  const approveHead = async () => api.runs.approve({ runId, commit: (await run.state()).integration.head });

  const clashing = await commitFiles(repo, {
    "src/a.js": "// theirs\n",
    "test/a.test.js": testFile("theirs works", "true"),
  });
  await approveHead();
  expect(Object.values(tried(await run.settled()))).toEqual(["merged 1", "merged 2"]);
  expect(await run.state()).toMatchObject({ status: "ready", approvals: [] });
  expect(await git(repo, "rev-parse", "main")).toBe(clashing);

  await commitFiles(repo, moduleFiles("other"));
  await approveHead();
  const { integration } = await run.until(({ status }) => status === "merged");
  expect(await git(repo, "rev-parse", "main")).toBe(integration.head);
  expect(await git(repo, "show", "main:src/a.js")).toContain("both");
  const last = (await run.events()).findLast(({ data }) => data.validation?.purpose === "gate").data.validation;
  expect(last).toMatchObject({ commit: integration.head, status: "passed", counts: { passed: 4 } });
  const { files, proof } = integration.branch;
  expect([files.map(({ path }) => path), proof.red.tests]).toEqual([["src/a.js", "test/a.test.js"], ["a works"]]);
});

test("a project can ask that dependents wait for accepted dependencies", async () => {
  const run = await start(await nodeRepo(), () => ({ planner: chain, coder: plain }), { waitForAccepted: true });
  const order = (await run.events())
    .filter(({ type }) => ["attempt.started", "issue.accepted"].includes(type))
    .map(({ type, data }) => `${type} ${data.issue}`);
  expect(order).toEqual(["attempt.started a", "issue.accepted a", "attempt.started b", "issue.accepted b"]);
});

test("a finding from a review that a carry-over overtook stays open on the code that merged", async () => {
  const broken = writeAndSubmit({ ...moduleFiles("a"), "src/a.js": 'throw new Error("not yet");\n' });
  const terse = call("submit_review", { findings: [{ severity: "S3", summary: "Terse.", file: "src/b.js" }] });
  const run = await start(await nodeRepo(), (until) => ({
    planner: chain,
    coder: byIssue({
      a: byAttempt(broken, (request) => until(({ issues }) => issues.b.attempts[0].checks).then(() => plain(request))),
      b: byAttempt(
        writeAndSubmit(moduleFiles("b", ["a"])),
        writeAndSubmit({ "test/b.test.js": `${moduleFiles("b")["test/b.test.js"]}// More.\n` }),
      ),
    }),
    reviewer: ({ issue, attempt }) =>
      issue === "b" && attempt === 1 ? until(({ issues }) => issues.b.attempts[0].revision).then(() => terse) : approve,
  }));
  await api.issues.sendBack({ runId: run.runId, issue: "b", text: "Add a comment to the test." });
  await run.settled();
  expect((await run.state()).findings.F1).toMatchObject({ summary: "Terse.", status: "open" });
});
