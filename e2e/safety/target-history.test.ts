import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { byAttempt, byIssue, call, steps, submitPlan, writeAndSubmit } from "@/demo/scripted-model/by-role";
import { api, useFactory } from "../support/factory";
import { commitFiles, git, tempDir } from "../support/git-fixture";
import { moduleFiles, moduleIssue, nodeRepo } from "../support/node-project";

const factory = useFactory();
const SECRET = "DATABASE_HOST=db.internal.example\n";
const plain = ({ issue }) => writeAndSubmit(moduleFiles(issue));
const one = { planner: submitPlan([moduleIssue("a")]), coder: plain };

const allHistory = (repo) => git(repo, "log", "--branches", "--patch", "--format=%s");
const subjects = async (repo, ref) => (await git(repo, "log", "--format=%s", ref)).split("\n");

/** Takes prod.env out of the only commit of main. */
async function scrub(repo) {
  await git(repo, "rm", "--quiet", "prod.env");
  await git(repo, "commit", "--quiet", "--amend", "--message", "Start again");
}

async function approve(run) {
  await api.runs.approve({ runId: run.runId, commit: (await run.state()).integration.head });
  return run.settled();
}

test("a file that is scrubbed from history during a run is never pushed, whenever that happens", async () => {
  const repo = await nodeRepo({ "prod.env": SECRET });
  const coder = (request) => scrub(repo).then(() => plain(request));
  const run = await factory.run({ repo, roles: { ...one, coder } });
  expect(await allHistory(repo)).not.toContain(SECRET);
  expect(await subjects(repo, run.outcome.branch)).toEqual(["Build a", "Start again"]);
  expect(run.requests("reviewer")).toHaveLength(2);

  // The branch is pushed and ready by now, and the last commit is amended.
  await git(repo, "commit", "--quiet", "--amend", "--message", "Start a third time");
  const again = await approve(run);
  expect(again).toMatchObject({ status: "ready", merged: false });
  expect(again.branch).not.toBe(run.outcome.branch);
  expect(await git(repo, "branch", "--format=%(refname:short)")).toBe(`main\n${again.branch}`);
  expect((await run.state()).approvals).toEqual([]);
  expect(await approve(run)).toMatchObject({ merged: true });
  expect(await subjects(repo, "main")).toEqual(["Build a", "Start a third time"]);
});

test("commits that were merged in stay gone once they are reverted or reset, and their tests are not missed", async () => {
  const repo = await nodeRepo();
  const pushes = [moduleFiles("reverted"), moduleFiles("reset")];
  const coder = async (request) => {
    for (const files of pushes.splice(0)) await commitFiles(repo, files);
    return plain(request);
  };
  const run = await factory.run({ repo, roles: { ...one, coder } });
  expect(await run.show("src/reset.js")).toContain("reset");

  await git(repo, "reset", "--quiet", "--hard", "HEAD~");
  expect(await approve(run)).toMatchObject({ status: "ready", merged: false });
  await git(repo, "revert", "--no-edit", "HEAD");
  expect(await approve(run)).toMatchObject({ merged: true, issues: [{ key: "a" }] });
  expect(await git(repo, "ls-files", "src")).toBe("src/a.js\nsrc/first.js");
  expect(await allHistory(repo)).not.toContain("src/reset.js");
});

test("work that renamed or edited a scrubbed file goes on without it, merged or not", async () => {
  const repo = await nodeRepo({ "prod.env": SECRET });
  const rename = call("bash", { command: "mv prod.env moved.env" });
  const writeBack = writeAndSubmit({ ...moduleFiles("b"), "copy.env": `${SECRET}MORE=1\n` });
  const started = factory.start({
    repo,
    roles: {
      planner: submitPlan([
        moduleIssue("a", { claims: ["prod.env", "moved.env"] }),
        moduleIssue("b", { claims: ["copy.env"] }),
      ]),
      coder: (request) =>
        byIssue({
          a: steps(rename, () => scrub(repo).then(() => plain(request))),
          b: byAttempt(
            () => started.then(({ until }) => until(({ order }) => order.length > 2)).then(() => writeBack),
            writeBack,
            steps(call("bash", { command: "rm copy.env" }), plain),
          ),
          [request.issue.startsWith("merge-") ? request.issue : ""]: writeAndSubmit({}),
        })(request),
    },
  });
  const run = await started;
  expect(await run.settled()).toMatchObject({ status: "ready" });
  expect(await allHistory(repo)).not.toContain(SECRET);
  expect([await run.show("src/a.js"), await run.show("src/b.js")]).toEqual([
    expect.stringContaining('"a"'),
    expect.stringContaining('"b"'),
  ]);
  expect((await run.state()).issues.b.attempts.map(({ failure }) => failure?.cause)).toEqual([
    "conflict",
    "contract",
    undefined,
  ]);
});

test("blocked work is checked out on the new history, and can be mended there", async () => {
  const locking = (ms, left) => ({
    "package-lock.json": JSON.stringify({
      packages: { "node_modules/ms": { version: ms }, "node_modules/left": { version: left } },
    }),
  });
  const repo = await nodeRepo({ "prod.env": SECRET, ...locking("1.0.0", "1.0.0") });
  const writes = Object.entries({ "src/a.js": moduleFiles("a")["src/a.js"], ...locking("1.2.0", "2.0.0") }).map(
    ([path, content]) => call("write", { path, content }),
  );
  const planner = submitPlan([moduleIssue("a", { claims: ["package-lock.json"] })]);
  const run = await factory.run({
    repo,
    roles: { planner, coder: steps(...writes, call("give_up", { reason: "No." })) },
  });
  await commitFiles(repo, locking("1.0.1", "1.0.0"));
  await git(repo, "reset", "--soft", "HEAD~");
  await scrub(repo);
  const { commit, bundle } = await api.issues.checkout({ runId: run.runId, issue: "a" });
  const file = join(tempDir(), "work.bundle");
  await writeFile(file, Buffer.from(bundle, "base64"));
  await git(repo, "fetch", "--quiet", file, "HEAD");
  await git(repo, "switch", "--quiet", "--create", "mend", commit);
  expect(await git(repo, "show", "HEAD:package-lock.json")).toMatch(/"1.0.1".*"2.0.0".*\n<{7} .*ms@1.2.0/s);
  await commitFiles(repo, { "test/a.test.js": moduleFiles("a")["test/a.test.js"], ...locking("1.2.0", "2.0.0") });
  await api.issues.mend({ runId: run.runId, issue: "a", branch: "mend" });
  expect(await run.settled()).toMatchObject({ status: "ready" });
  expect(await run.show("src/a.js")).toContain('"a"');
  expect(await allHistory(repo)).not.toContain(SECRET);
});

test("a renamed default branch is followed; a deleted one is not made again, and a retry goes on with its successor", async () => {
  const repo = await nodeRepo();
  const coder = async (request) => {
    await git(repo, "branch", "--move", "main", "stable");
    await git(repo, "switch", "--quiet", "--create", "develop");
    return plain(request);
  };
  const run = await factory.run({ repo, roles: { ...one, coder } });
  expect(await run.state()).toMatchObject({ status: "ready", survey: { defaultBranch: "stable" } });

  await git(repo, "branch", "--delete", "stable");
  const { needs } = await approve(run);
  expect(needs).toMatchObject([{ kind: "halted", detail: expect.stringMatching(/stable.*develop/) }]);
  await api.runs.resume({ runId: run.runId });
  expect(await run.settled()).toMatchObject({ status: "ready", merged: false });
  const { head, branch } = await approve(run);
  expect(await git(repo, "branch", "--format=%(refname:short) %(objectname)")).toBe(
    `develop ${head}\n${branch} ${head}`,
  );
});

test("runs that are approved together all land, and leave the checkout clean", async () => {
  const repo = await nodeRepo();
  const roles = { planner: ({ prompt }) => submitPlan([moduleIssue(/Add (m\d)/.exec(prompt)[1])]), coder: plain };
  const runs = [];
  for (const n of [1, 2, 3]) runs.push(await factory.start({ repo, roles, brief: `Add m${n}.` }));
  await Promise.all(runs.map((run) => run.settled()));
  const outcomes = await Promise.all(runs.map(approve));
  expect(await git(repo, "status", "--porcelain")).toBe("");
  expect(outcomes.map(({ merged }) => merged)).toEqual([true, true, true]);
  expect(await git(repo, "ls-files", "src")).toBe("src/first.js\nsrc/m1.js\nsrc/m2.js\nsrc/m3.js");
});
