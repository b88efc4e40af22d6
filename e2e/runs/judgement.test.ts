import { expect, test } from "vitest";
import { byAttempt, byIssue, call, steps, submitPlan, writeAndSubmit } from "@/demo/scripted-model/by-role";
import { api, useFactory } from "../support/factory";
import { makeRepo } from "../support/git-fixture";
import { moduleFiles, moduleIssue, NODE_SETTINGS, nodeRepo, testFile } from "../support/node-project";

const factory = useFactory();
const review = (...findings) => call("submit_review", { findings });
const verdict = (confirmed, evidence = "Ran it.") => call("submit_verdict", { confirmed, evidence });
/** Each attempt differs from the last, in a comment at the top. */
const coder = ({ issue, attempt }) => {
  const files = moduleFiles(issue);
  return writeAndSubmit({
    ...files,
    [`src/${issue}.js`]: `${"// again\n".repeat(attempt - 1)}\n\n${files[`src/${issue}.js`]}`,
  });
};
const one = { planner: submitPlan([moduleIssue("a")]), coder };
const two = { planner: submitPlan([moduleIssue("a"), moduleIssue("b")]), coder };
const s2 = { severity: "S2", summary: "It drops the sign.", file: "src/a.js" };
const statuses = async (run) =>
  Object.values((await run.state()).findings).map(({ severity, status }) => `${severity} ${status}`);

test("a confirmed finding carries its reproduction to the coder, the same code is not reviewed twice, and a refuted one stays visible", async () => {
  const run = await factory.run({
    repo: await nodeRepo(),
    roles: {
      ...one,
      coder: (request) => coder({ ...request, attempt: request.attempt < 3 ? 1 : 2 }),
      reviewer: byAttempt(review(s2, { ...s2, summary: "It leaks." }), review()),
      verifier: ({ prompt }) => (prompt.includes("drops the sign") ? verdict(true, "f(-1) gave 1") : verdict(false)),
    },
  });
  expect(run.outcome).toMatchObject({ status: "ready", issues: [{ attempts: 3 }] });
  const { prompt } = run.requests("coder")[1];
  expect(prompt).toContain("f(-1) gave 1");
  expect(prompt).not.toContain("It leaks.");
  expect(run.requests("reviewer").map(({ attempt }) => attempt)).toEqual([1, 3]);
  expect(await statuses(run)).toEqual(["S2 fixed", "S2 refuted", "S2 fixed"]);
});

test("a reviewer that answers in prose approves nothing, until a person has it try again", async () => {
  let reviewer = { text: "Looks good to me!" };
  const run = await factory.run({ repo: await nodeRepo(), roles: { ...one, reviewer: () => reviewer } });
  expect(run.outcome).toMatchObject({ status: "needs-human", branch: null, needs: [{ kind: "stuck" }] });
  expect(run.requests("reviewer")).toHaveLength(3);
  reviewer = review();
  await api.runs.retryWork({ runId: run.runId, key: run.outcome.needs[0].subject });
  expect(await run.settled()).toMatchObject({ status: "ready", issues: [{ attempts: 1 }] });
});

test("an S2 in another issue's file goes to that issue, and one that no issue owns to a person, who cannot waive it", async () => {
  const wholes = [review({ severity: "S2", summary: "Nothing calls them." })];
  const reviewer = ({ issue }) => (issue === "b" ? review(s2) : (!issue && wholes[0]) || review());
  const run = await factory.run({
    repo: await nodeRepo(),
    roles: { coder, planner: submitPlan([moduleIssue("a"), moduleIssue("b", { dependsOn: ["a"] })]), reviewer },
  });
  const { runId } = run;
  expect(run.requests("coder", "a")[1].prompt).toContain("It drops the sign.");
  expect(run.outcome).toMatchObject({ status: "needs-human", issues: [{ attempts: 2 }, { attempts: 1 }] });
  const [{ kind, subject: id }] = run.outcome.needs;
  expect(kind).toBe("finding");
  await expect(api.findings.waive({ runId, ids: [id], reason: "Fine." })).rejects.toThrow(/only an S3 or S4/);
  await expect(api.runs.approve({ runId, commit: (await run.state()).integration.head })).rejects.toThrow(/is open/);

  wholes.pop();
  await api.findings.sendBack({ runId, id, issue: "a" });
  expect(await run.settled()).toMatchObject({ status: "ready", issues: [{ attempts: 3 }, { attempts: 1 }] });
  expect(run.requests("coder", "a")[2].prompt).toContain("Nothing calls them.");
});

test("a waiver holds for the same code in other words and on other lines, and lapses when that code changes", async () => {
  const s3 = (summary, line) => review({ severity: "S3", summary, file: "src/a.js", line });
  const rewritten = writeAndSubmit({ "src/a.js": 'const name = "a";\nmodule.exports = name;\n' });
  const run = await factory.run({
    repo: await nodeRepo(),
    roles: {
      ...one,
      coder: byAttempt(coder, coder, rewritten),
      reviewer: byAttempt(s3("A magic string.", 3), s3("Name this constant.", 4), s3("A magic string.", 2)),
    },
  });
  const { runId } = run;
  expect(run.outcome).toMatchObject({ status: "needs-human", needs: [{ kind: "waivers" }] });
  await api.findings.waive({ runId, ids: ["F1"], reason: "It is a name." });
  const waived = await run.state();
  expect(waived.status).toBe("ready");
  expect(waived.findings.F1.ruling).toMatchObject({
    by: { id: "local" },
    text: "It is a name.",
    commit: waived.integration.head,
  });

  await api.issues.sendBack({ runId, issue: "a", text: "Add a comment." });
  expect((await run.settled()).status).toBe("ready");
  await api.issues.sendBack({ runId, issue: "a", text: "Use a constant." });
  expect((await run.settled()).status).toBe("needs-human");
  expect(await statuses(run)).toEqual(["S3 superseded", "S3 superseded", "S3 open"]);
});

test("a second opinion in shadow mode never gates; promoted, it votes, and no majority goes to a person", async ({
  onTestFinished,
}) => {
  onTestFinished(() => api.models.save({ judges: [] }));
  const roles = {
    ...one,
    reviewer: byAttempt(review(s2), review()),
    verifier: ({ model }) => (model === "judge" ? { text: "Hmm." } : verdict(false)),
  };
  await api.models.save({ judges: [{ model: "anthropic:judge" }] });
  const shadowed = await factory.run({ repo: await nodeRepo(), roles });
  expect(shadowed.outcome).toMatchObject({ status: "ready", issues: [{ attempts: 1 }] });
  await shadowed.until(({ findings }) => findings.F1.votes[1].verdict === "abstained");

  await api.models.save({ judges: [{ model: "anthropic:judge", promoted: true }] });
  const voted = await factory.run({ repo: await nodeRepo(), roles });
  expect(voted.outcome).toMatchObject({
    status: "needs-human",
    branch: null,
    needs: [{ kind: "finding", subject: "F1" }],
  });
  await api.findings.sendBack({ runId: voted.runId, id: "F1" });
  expect(await voted.settled()).toMatchObject({ status: "ready", issues: [{ attempts: 2 }] });
});

test("the stronger model takes over after two failures, three alike block the issue, and guidance unblocks it", async ({
  onTestFinished,
}) => {
  onTestFinished(() => api.models.save({ stronger: null }));
  await api.models.save({ stronger: "anthropic:strong" });
  const broken = writeAndSubmit({ ...moduleFiles("a"), "src/a.js": 'module.exports = "z";\n' });
  const run = await factory.run({
    repo: await nodeRepo(),
    roles: {
      ...two,
      coder: byIssue({ a: (request) => (request.prompt.includes("Export a.") ? coder(request) : broken), b: coder }),
    },
  });
  expect(run.outcome.issues).toMatchObject([
    { status: "blocked", attempts: 3, reason: expect.stringMatching(/same way 3 times[\s\S]*a works/) },
    { status: "merged" },
  ]);
  expect(run.requests("coder", "a").map(({ model }) => model === "strong")).toEqual([false, false, true]);
  await api.issues.sendBack({ runId: run.runId, issue: "a", text: "Export a." });
  expect((await run.settled()).status).toBe("ready");
});

test("a loop in any role goes to the stronger model, and then to a person, as a refusal does at once", async ({
  onTestFinished,
}) => {
  onTestFinished(() => api.models.save({ stronger: null }));
  await api.models.save({ stronger: "anthropic:strong" });
  const edit = call("edit", { path: "package.json", old_string: "not there", new_string: "x" });
  const run = await factory.run({
    repo: await nodeRepo(),
    roles: {
      planner: ({ model }) => (model === "strong" ? two.planner : call("read", { path: "none.md" })),
      coder: byIssue({ a: edit, b: { ...edit, refusal: "Against the rules." } }),
    },
  });
  const models = (...which) => run.requests(...which).map(({ model }) => model === "strong");
  expect(models("planner")).toEqual([...Array(6).fill(false), true]);
  expect(models("coder", "a")).toEqual([...Array(6).fill(false), ...Array(6).fill(true)]);
  expect(models("coder", "b")).toEqual([false]);
  expect(run.outcome.issues).toMatchObject([
    { status: "blocked", attempts: 1, reason: expect.stringMatching(/6 times[\s\S]*edit .*"oldText":"not there"/) },
    { status: "blocked", reason: expect.stringContaining("Against the rules.") },
  ]);
});

test("a coder may give up, and a new version of the plan that a person signs carries on", async () => {
  const giveUp = call("give_up", { reason: "The criteria contradict each other." });
  const run = await factory.run({ repo: await nodeRepo(), roles: { ...one, coder: byAttempt(giveUp, coder) } });
  const { runId } = run;
  expect(run.outcome.issues).toMatchObject([{ status: "blocked", reason: expect.stringContaining("contradict") }]);
  const { draft } = (await run.state()).plans[0];
  await api.plans.edit({
    runId,
    version: 1,
    draft: { ...draft, issues: [{ ...draft.issues[0], criteria: ["It says a"] }] },
  });
  expect((await run.settled()).needs.map(({ kind }) => kind)).toContain("sign");
  expect(run.requests("coder")).toHaveLength(1);
  await api.plans.sign({ runId, version: 2 });
  expect((await run.settled()).status).toBe("ready");
  expect(run.requests("coder")[1].prompt).toContain("It says a");
});

test("a key in the diff stops the run and stays out of the log; dismissed as a dummy, it ships unaltered", async () => {
  const key = `ghp_${"a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"}`;
  const files = { ...moduleFiles("a"), "src/a.js": `// ${key}\nmodule.exports = "a";\n` };
  const run = await factory.run({ repo: await nodeRepo(), roles: { ...one, coder: writeAndSubmit(files) } });
  expect(run.outcome).toMatchObject({ status: "needs-human", branch: null, issues: [{ status: "blocked" }] });
  await api.findings.dismiss({ runId: run.runId, id: "F1", reason: "A dummy." });
  expect(await run.settled()).toMatchObject({ status: "ready", issues: [{ attempts: 1 }] });
  expect(await run.show("src/a.js")).toContain(key);
  expect(JSON.stringify(await run.events())).not.toContain(key);
});

test("the coder sees only the failures of held-out tests", async () => {
  const hidden = `// HIDDEN-SOURCE\n${testFile("a has a comment", 'require("node:fs").readFileSync("src/a.js", "utf8").includes("again")')}`;
  const tester = steps(
    call("write", { path: "test/accept.test.js", content: hidden }),
    call("submit_tests", { summary: "One test." }),
  );
  const repo = await nodeRepo({ "millwright.yml": `${NODE_SETTINGS}heldOutTests: true\n` });
  const run = await factory.run({ repo, roles: { ...one, tester } });
  expect(run.outcome).toMatchObject({ status: "ready", issues: [{ attempts: 2 }] });
  expect(run.requests("coder")[1].prompt).toContain("a has a comment");
  expect(JSON.stringify(run.requests("coder"))).not.toContain("HIDDEN-SOURCE");
  await expect(run.show("test/accept.test.js")).rejects.toThrow();
});

test("a test command that cannot run is told to a person before a coder is paid", async () => {
  const repo = await nodeRepo({ "millwright.yml": "gates:\n  - name: test\n    run: no-such-runner\n" });
  const run = await factory.run({ repo, roles: one });
  expect(run.outcome).toMatchObject({
    status: "needs-human",
    needs: [{ kind: "sign", detail: expect.stringContaining("no-such-runner") }],
  });
  expect(run.requests("coder")).toEqual([]);
});

test("a test that is already red is named with the plan, is not the coder's fault, and hides no new failure", async () => {
  const repo = await nodeRepo({ "test/old.test.js": testFile("old and red", "false") });
  const breaking = writeAndSubmit({ ...moduleFiles("a"), "src/a.js": "" });
  const run = await factory.run({ repo, roles: { ...one, coder: byAttempt(breaking, coder) } });
  expect((await run.state()).signed.baseline.alreadyRed).toEqual({ test: ["old and red"] });
  expect(run.outcome).toMatchObject({ status: "ready", issues: [{ attempts: 2 }] });
});

test("a loosened test that has merged is not mended by sending it back and changing something else", async () => {
  const loosened = writeAndSubmit({
    "src/first.js": 'module.exports = "1st";\n',
    "test/first.test.js": testFile("first works", 'require("../src/first.js")'),
  });
  const planner = submitPlan([moduleIssue("first", { kind: "refactor" })]);
  const run = await factory.run({
    repo: await nodeRepo(),
    roles: { planner, coder: byAttempt(loosened, writeAndSubmit({ "src/first.js": 'module.exports = "one";\n' })) },
  });
  await api.findings.sendBack({ runId: run.runId, id: "F1" });
  expect(await run.settled()).toMatchObject({
    status: "needs-human",
    issues: [{ attempts: 2 }],
    needs: [{ kind: "waivers" }],
  });
});

test("a gate that a new version of the plan adds is run on what has already merged", async () => {
  const gates = [{ name: "test", run: "node --test" }];
  const run = await factory.run({
    repo: await makeRepo({}),
    roles: { coder, planner: submitPlan([moduleIssue("a")], { gates }) },
  });
  const { runId } = run;
  const { draft } = (await run.state()).plans[0];
  await api.plans.edit({ runId, version: 1, draft: { ...draft, gates: [...gates, { name: "lint", run: "false" }] } });
  await run.settled();
  await api.plans.sign({ runId, version: 2 });
  expect(await run.settled()).toMatchObject({
    status: "needs-human",
    needs: [{ kind: "finding", detail: expect.stringContaining("lint") }],
  });
});
