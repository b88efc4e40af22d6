import { existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { byAttempt, byIssue, call, steps, submitPlan, writeAndSubmit } from "@/demo/scripted-model/by-role";
import { api, useFactory } from "../support/factory";
import { git, tempDir } from "../support/git-fixture";
import { moduleFiles, moduleIssue, nodeRepo } from "../support/node-project";

const factory = useFactory();
const one = { planner: submitPlan([moduleIssue("a")]), coder: writeAndSubmit(moduleFiles("a")) };

test("a brief is planned, signed, built, and merged only on approval, on a default branch called trunk", async () => {
  const repo = await nodeRepo({}, { branch: "trunk" });
  const before = await git(repo, "rev-parse", "trunk");
  const run = await factory.start({
    repo,
    autoSign: false,
    roles: {
      planner: submitPlan([moduleIssue("a"), moduleIssue("b", { dependsOn: ["a"] }), moduleIssue("c")]),
      coder: byIssue({
        a: writeAndSubmit(moduleFiles("a")),
        b: writeAndSubmit(moduleFiles("b", ["a"])),
        c: writeAndSubmit(moduleFiles("c")),
      }),
    },
  });
  const { runId } = run;
  expect(await run.settled()).toMatchObject({ status: "needs-human", branch: null, needs: [{ kind: "sign" }] });
  expect(run.requests("coder")).toEqual([]);

  await api.plans.sign({ runId, version: 1 });
  const outcome = await run.settled();
  expect(outcome).toMatchObject({ status: "ready", branch: expect.stringMatching(/^millwright\//) });
  expect(outcome.issues).toEqual(["a", "b", "c"].map((key) => ({ key, status: "merged", attempts: 1, reason: null })));
  expect(await git(repo, "rev-parse", "trunk")).toBe(before);
  expect(await git(repo, "status", "--porcelain")).toBe("");

  const commit = await git(repo, "rev-parse", outcome.branch);
  await expect(api.runs.approve({ runId, commit: before })).rejects.toThrow(/has moved/);
  await api.runs.approve({ runId, commit });
  await run.until(({ status }) => status === "merged");
  expect(await git(repo, "rev-parse", "trunk")).toBe(commit);
  expect(await readFile(join(repo, "src/b.js"), "utf8")).toContain('require("./a.js")');
  expect(await git(repo, "branch", "--format=%(refname:short)")).toBe(`${outcome.branch}\ntrunk`);
  const events = await run.events();
  expect(events.map(({ seq }) => seq)).toEqual(events.map((_, index) => index + 1));
});

test("approval leaves a checkout with uncommitted work alone, and gives the command", async () => {
  const repo = await nodeRepo();
  const run = await factory.run({ repo, roles: one });
  await writeFile(join(repo, "src/first.js"), "// mine\n");
  await api.runs.approve({ runId: run.runId, commit: await git(repo, "rev-parse", run.outcome.branch) });
  const { manualMerge } = await run.until((state) => state.manualMerge);
  expect(manualMerge.command).toContain("merge --ff-only");
  expect(await readFile(join(repo, "src/first.js"), "utf8")).toBe("// mine\n");
  expect(existsSync(join(repo, "src/a.js"))).toBe(false);
});

test("'done' with no change goes back without buying a review", async () => {
  const coder = byAttempt(call("submit_work", { summary: "Done." }), one.coder);
  const run = await factory.run({ repo: await nodeRepo(), roles: { ...one, coder } });
  expect(run.outcome).toMatchObject({ status: "ready", issues: [{ attempts: 2 }] });
  expect(run.requests("reviewer").map(({ attempt }) => attempt)).toEqual([2]);
  expect(run.requests("coder").at(-1).prompt).toContain("no file has changed");
});

test("only the factory's own run counts, and its failure returns verbatim to the same conversation", async () => {
  const broken = { ...moduleFiles("a"), "src/a.js": 'throw new Error("the widget is loose");\n' };
  const coder = byAttempt(writeAndSubmit(broken, "All tests pass."), one.coder);
  const run = await factory.run({ repo: await nodeRepo(), roles: { ...one, coder } });
  expect(run.outcome).toMatchObject({ status: "ready", issues: [{ attempts: 2 }] });
  const [first, fix] = run.requests("coder");
  expect(fix.prompt).toContain("the widget is loose");
  expect(fix.messages[0]).toEqual(first.messages[0]);
  expect(await run.show("src/a.js")).not.toContain("loose");
});

test("none of the repository's hooks runs, with many workspaces made at once", async () => {
  const repo = await nodeRepo();
  const marker = join(await tempDir(), "ran");
  await mkdir(join(repo, ".git/hooks"));
  for (const hook of ["post-checkout", "pre-commit", "post-merge", "pre-receive", "update", "reference-transaction"]) {
    await writeFile(join(repo, ".git/hooks", hook), `#!/bin/sh\ntouch ${marker}\n`, { mode: 0o755 });
  }
  const keys = ["a", "b", "c", "d", "e", "f"];
  const planner = submitPlan(keys.map((key) => moduleIssue(key)));
  const run = await factory.run({ repo, roles: { planner, coder: ({ issue }) => writeAndSubmit(moduleFiles(issue)) } });
  expect(run.outcome.issues.map(({ status, attempts }) => [status, attempts])).toEqual(keys.map(() => ["merged", 1]));
  await api.runs.approve({ runId: run.runId, commit: (await run.state()).integration.head });
  await run.until(({ status }) => status === "merged");
  expect(existsSync(marker)).toBe(false);
});

test("an invalid plan goes back with the reason, and the planner revises for the plan reviewer", async () => {
  const cyclic = submitPlan([moduleIssue("a", { dependsOn: ["b"] }), moduleIssue("b", { dependsOn: ["a"] })]);
  const reviews = [[{ severity: "S2", summary: "Nothing covers empty input." }], []];
  const run = await factory.run({
    repo: await nodeRepo(),
    roles: {
      ...one,
      planner: steps(cyclic, one.planner),
      "plan-reviewer": () => call("submit_review", { findings: reviews.shift() }),
    },
  });
  const requests = run.requests("planner");
  expect(requests[1].results[0].text).toContain("cycle");
  expect(requests[2].prompt).toContain("Nothing covers empty input.");
  expect((await run.state()).signed.version).toBe(2);
  expect(run.outcome.status).toBe("ready");
});

test("the reviewer gets nothing that the coder or the planner said", async () => {
  const planner = { ...submitPlan([moduleIssue("a"), moduleIssue("b")], { summary: "MARK-PLAN" }), text: "MARK-NOTES" };
  const coder = ({ issue }) => ({ ...writeAndSubmit(moduleFiles(issue), "MARK-SUMMARY"), text: "MARK-TRANSCRIPT" });
  const look = {
    calls: [
      { tool: "bash", input: { command: "git log --all --format=%B; ls -a" } },
      { tool: "gate_results", input: {} },
    ],
  };
  const reviewer = steps(look, call("submit_review", { findings: [] }));
  const run = await factory.run({ repo: await nodeRepo(), roles: { planner, coder, reviewer } });
  expect(run.outcome.status).toBe("ready");
  const seen = JSON.stringify(run.requests("reviewer").map(({ body }) => body));
  expect(seen).toContain("a works");
  expect(seen).toContain("test (gate): passed");
  expect(seen).not.toMatch(/MARK-|attempt 1|Millwright-Issue/);
});

test("a change outside the claims goes back, unless the file was asked for; a protected file stops everything", async () => {
  const stray = writeAndSubmit({ ...moduleFiles("a"), "notes.txt": "stray\n" });
  const ask = (path) => ({ tool: "request_file", input: { path, reason: "Needed." } });
  const asking = steps({ calls: [ask("notes.txt"), ask("src/b.js"), ask("AGENTS.md")] }, stray);
  const run = await factory.run({
    repo: await nodeRepo(),
    roles: {
      planner: submitPlan([moduleIssue("a"), moduleIssue("b", { claims: ["*.yml"] })]),
      coder: byIssue({
        a: byAttempt(stray, asking),
        b: writeAndSubmit({ ...moduleFiles("b"), "millwright.yml": "gates: []\n" }),
      }),
    },
  });
  const answers = run
    .requests("coder", "a")
    .at(-1)
    .results.map(({ text }) => text);
  expect(answers).toEqual([
    expect.stringContaining("You may change"),
    expect.stringContaining("claimed by"),
    expect.stringContaining("protected"),
  ]);
  expect(run.outcome).toMatchObject({ status: "needs-human", branch: null });
  expect(run.outcome.issues).toMatchObject([
    { status: "accepted", attempts: 2 },
    { status: "blocked", reason: expect.stringContaining("millwright.yml") },
  ]);

  await api.issues.drop({ runId: run.runId, issue: "b", reason: "Not now." });
  expect((await run.settled()).status).toBe("ready");
  expect(await run.show("notes.txt")).toBe("stray");
});
