import { expect, test } from "vitest";
import { byAttempt, byIssue, call, steps, submitPlan, writeAndSubmit } from "@/demo/scripted-model/by-role";
import { api, useFactory } from "@/e2e/support/factory";
import { git } from "@/e2e/support/git-fixture";
import { moduleFiles, moduleIssue, nodeRepo, testFile } from "@/e2e/support/node-project";
import { askUntil } from "@/e2e/support/scripted-parts";

const factory = useFactory();

const said = (request) => request.messages.map(({ text }) => text).join("\n");
const review = (fields) => call("submit_review", { findings: [], ...fields });
const met = (criterion, more) => ({ criterion, met: true, evidence: "Seen.", ...more });
const evidenceOf = async ({ runId }) => (await api.views.evidence({ runId })).markdown;

async function requestChanges(run, comment) {
  const { head } = (await run.state()).integration;
  await api.issues.requestChanges({ runId: run.runId, commit: head, comments: [comment] });
  return run.settled();
}

test("a rename and a split test need one coder and one review each, and the evidence is of the head", async () => {
  const plugin = (name, tests, note = "") => ({
    "src/a.js": `${note}exports.${name} = (value) => value;\n`,
    "test/a.test.js": tests.map((title) => testFile(title, `require("../src/a.js").${name}?.(1) === 1`)).join(""),
  });
  const nit = { severity: "S3", summary: "It has no comment.", file: "src/a.js" };
  const run = await factory.run({
    repo: await nodeRepo(),
    brief: "Add plugins.",
    roles: {
      planner: submitPlan([moduleIssue("a", { criteria: ["It has a function for defining", "It returns its value"] })]),
      coder: byAttempt(
        writeAndSubmit(plugin("definePlugin", ["definePlugin works"])),
        writeAndSubmit({
          ...plugin("createPlugin", ["createPlugin works"], "// A plugin.\n"),
          "README.md": "Plugins.\n",
        }),
        writeAndSubmit(
          plugin("createPlugin", ["takes one", "gives one"], "// A plugin.\n"),
          "I could not run it on Bun.",
        ),
      ),
      reviewer: byAttempt(
        review({
          findings: [nit],
          criteria: [1, 2].map((number) => met(number, { evidence: "See definePlugin.", test: "definePlugin works" })),
          summary: "It adds definePlugin.",
        }),
        review({
          mended: ["F1"],
          criteria: [met(1, { met: false, supersededBy: "A1" }), met(3, { test: "createPlugin works" })],
        }),
        review({
          criteria: [met(3, { test: "createPlugin works", supersededBy: "A2" }), met(4, { test: "gives one" })],
          summary: "It adds createPlugin.",
          files: [{ file: "README.md", change: "Names plugins." }],
        }),
      ),
    },
  });
  await api.findings.waive({ runId: run.runId, ids: ["F1"], reason: "Later." });
  expect(await requestChanges(run, { text: "Call it createPlugin." })).toMatchObject({ status: "ready" });
  expect(await requestChanges(run, { text: "Split the new test in two." })).toMatchObject({
    status: "ready",
    issues: [{ key: "a", attempts: 3 }],
  });
  expect(["planner", "coder", "reviewer"].map((role) => run.requests(role).length)).toEqual([1, 3, 3]);
  for (const text of ["Add plugins.", "3. (the request A1) Call it createPlugin."])
    expect(run.requests("reviewer")[1].prompt).toContain(text);

  expect(run.requests("coder")[1].prompt).toContain("F1 (waived), S3 in src/a.js: It has no comment.");

  const markdown = await evidenceOf(run);
  expect(markdown).toMatch(
    /^## Evidence\n\n### What changed\n\nIt adds createPlugin\.\n\n- `README.md` \(added, \+1\): Names/,
  );
  for (const gone of ["definePlugin", "createPlugin works", "waived"]) expect(markdown).not.toContain(gone);
  for (const part of [
    "Reviewer: superseded by A1.",
    "(2 of its 4 criteria superseded by A1, A2)",
    "Reviewer: superseded by A2, and met as amended. Seen.",
    "Reviewer: met when last judged, before a change to",
    "✓ **A2** Split the new test in two.\n  - Could not run, then green: `gives one`",
    "**F1** S3, fixed",
    "The coder of a: I could not run it on Bun.",
  ])
    expect(markdown).toContain(part);
});

test("a request that names no file is an issue of its own, and the target branch's tests must survive it", async () => {
  const repo = await nodeRepo();
  const renamed = { "test/b.test.js": testFile("b is fine", "true"), "src/a.js": 'module.exports = "a"; // Mine.\n' };
  const run = await factory.run({
    repo,
    roles: {
      planner: submitPlan([moduleIssue("a"), moduleIssue("b")]),
      coder: byIssue({
        a: writeAndSubmit(moduleFiles("a")),
        b: writeAndSubmit(moduleFiles("b")),
        "change-1": byAttempt(
          writeAndSubmit({ ...renamed, "test/first.test.js": testFile("first is fine", "true") }),
          writeAndSubmit({ "test/first.test.js": moduleFiles("first")["test/first.test.js"] }),
        ),
      }),
    },
  });
  const lastReviews = () => run.requests("reviewer").filter(({ issue }) => !issue).length;
  expect(await requestChanges(run, { text: "Tidy the names" })).toMatchObject({ status: "ready" });
  const { issues, branch } = await run.state();
  expect(issues["change-1"].attempts.map(({ failure }) => failure?.text)).toEqual([
    expect.stringMatching(/no longer ran(?!.*b works).*first works/s),
    undefined,
  ]);
  expect([issues.a.attempts.length, issues.b.attempts.length, lastReviews()]).toEqual([1, 1, 1]);
  expect(run.requests("coder", "change-1")[0].prompt).toContain("`git diff target`");
  expect(await git(repo, "log", "-1", "--format=%s", branch)).toBe("Tidy the names");
  expect(run.requests("reviewer", "change-1").at(-1).prompt).toMatch(/<branch-diff>.*from the issue b.*b works/s);
});

test("a request that is dropped is said not to ship, with who and why, and the earlier work is said to", async () => {
  const coder = byAttempt(writeAndSubmit(moduleFiles("a")), call("give_up", { reason: "I cannot." }));
  const run = await factory.run({ repo: await nodeRepo(), roles: { planner: submitPlan([moduleIssue("a")]), coder } });
  await requestChanges(run, { text: "Make it async." });
  await api.issues.drop({ runId: run.runId, issue: "a", reason: "Not worth it." });
  expect(await run.settled()).toMatchObject({ status: "ready" });
  const markdown = await evidenceOf(run);
  expect(markdown).toMatch(
    /- \S.* dropped the latest work on a, and the branch keeps its earlier work: Not worth it\./,
  );
  expect(markdown).toMatch(/The branch lacks A1, which .* asked for: Make it async\./);
  expect(markdown).not.toContain("Nothing was waived");
});

test("questions hold only their own work, and every judge has the answers and the messages to the planner", async () => {
  const asks = (question, then) => askUntil("", { question, choices: ["Up", "Down"] }, then);
  const objection = { severity: "S2", summary: "It is not in GBP." };
  const run = await factory.run({
    repo: await nodeRepo(),
    brief: "Prices in GBP.",
    autoSign: false,
    roles: {
      planner: asks("Sort which way?", submitPlan([moduleIssue("a"), moduleIssue("b")])),
      coder: byIssue({
        a: asks("Round which way?", writeAndSubmit(moduleFiles("a"))),
        b: writeAndSubmit(moduleFiles("b")),
      }),
      reviewer: ({ issue }) => review({ findings: issue ? [] : [objection] }),
      verifier: call("submit_verdict", { confirmed: false, evidence: "A2 asks for CHF." }),
    },
  });
  const { runId } = run;
  expect(run.outcome.needs).toMatchObject([
    { title: "The planner has a question", detail: expect.stringContaining("2. Down") },
  ]);
  await api.runs.answer({ runId, answer: "2" });
  await run.settled();
  await api.plans.revise({ runId, message: "CHF in place of GBP." });
  await run.settled();
  await api.plans.sign({ runId, version: 2 });
  expect(await run.settled()).toMatchObject({
    issues: [{ status: "coding" }, { status: "merged" }],
    needs: [{ kind: "question", issue: "a", subject: "Q2" }],
  });
  await api.runs.answer({ runId, answer: "To even." });
  expect(await run.settled()).toMatchObject({ status: "ready", issues: [{ attempts: 1 }, { attempts: 1 }] });
  expect(said(run.requests("coder", "a").at(-1))).toMatch(/Asked\..*answers your question: To even\./s);
  for (const role of ["plan-reviewer", "coder", "reviewer", "verifier"])
    expect(said(run.requests(role).at(-1)), role).toMatch(/Prices in GBP.*and answers:\n\nDown.*CHF in place of GBP/s);
  expect(await evidenceOf(run)).toMatch(
    /\*\*A3\*\* .* answered \(a\): To even\.\n {2}- The question: Round which way\?/,
  );
});

test("where nobody is expected the coder is told to decide, and the evidence has what it chose while that holds", async () => {
  const { calls } = writeAndSubmit(moduleFiles("a"));
  calls.at(-1).input.assumptions = ["Halves round to even."];
  const coder = byAttempt(steps(call("ask", { question: "Round which way?" }), { calls }), ({ prompt }) => {
    const changed = writeAndSubmit({ "src/a.js": 'module.exports = "a"; // Up.\n' });
    changed.calls.at(-1).input.outdated = prompt.match(/\w+(?= \(assumed, a\): Halves)/);
    return changed;
  });
  const run = await factory.run({ repo: await nodeRepo(), roles: { planner: submitPlan([moduleIssue("a")]), coder } });
  expect(run.outcome.status).toBe("ready");
  expect(run.requests("coder")[1].results[0].text).toContain("Decide");
  expect(await evidenceOf(run)).toMatch(
    /### Assumptions.*decided alone: Round which way\?\n- The coder of a: Halves round to even\./s,
  );
  await requestChanges(run, { text: "Round up." });
  expect(await evidenceOf(run)).not.toContain("Halves round to even");
});

test("a coder is told of a confirmed defect under it, gets the fix, and has all that its dependency said", async () => {
  const fixed = { "src/a.js": 'module.exports = "a"; // Fixed.\n' };
  const defect = { severity: "S2", summary: "It loses the sign.", file: "src/a.js" };
  const gate = () => {
    let open = null;
    return Object.assign(new Promise((resolve) => (open = resolve)), { open });
  };
  const [started, told] = [gate(), gate()];
  const look = call("read", { path: "src/a.js" });
  const run = await factory.start({
    repo: await nodeRepo(),
    roles: {
      planner: submitPlan([moduleIssue("a"), moduleIssue("b", { dependsOn: ["a"] })]),
      reviewer: async ({ issue, attempt }) => {
        await started;
        return review({ findings: issue === "a" && attempt === 1 ? [defect] : [] });
      },
      coder: byIssue({
        a: byAttempt(writeAndSubmit(moduleFiles("a"), "It exports its name."), async () => {
          await told;
          return writeAndSubmit(fixed, "It keeps the sign.");
        }),
        async b(request) {
          if (said(request).includes("// Fixed."))
            return writeAndSubmit({ "test/b.test.js": moduleFiles("b")["test/b.test.js"] });
          if (request.messages.length === 1)
            return call("write", { path: "src/b.js", content: moduleFiles("b")["src/b.js"] });
          started.open();
          const isTold = said(request).includes("has a confirmed defect");
          if (isTold) told.open();
          await run.until(({ issues }) => (isTold ? issues.a.candidate.attempt : issues.a.attempts.length) === 2);
          return look;
        },
      }),
    },
  });
  expect(await run.settled()).toMatchObject({ status: "ready", issues: [{ attempts: 2 }, { attempts: 1 }] });
  expect(said(run.requests("coder", "b").at(-1))).toMatch(
    /It loses the sign.*It exports its name\.\n\nThen, in a later attempt:\nIt keeps the sign.*now has that fix/s,
  );
});
