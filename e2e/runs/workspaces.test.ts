import { expect, test } from "vitest";
import { byAttempt, call, steps, submitPlan, writeAndSubmit } from "@/demo/scripted-model/by-role";
import { api, useFactory } from "../support/factory";
import { commitFiles, git } from "../support/git-fixture";
import { moduleFiles, moduleIssue, nodeRepo } from "../support/node-project";
import { serveDuringTest } from "../support/sandbox-fixture";

const factory = useFactory();
const bash = (command) => call("bash", { command });
const approve = call("submit_review", { findings: [] });

test("every role can run the code and ask git, and only the coder's files leave a sandbox", async () => {
  const repo = await nodeRepo({}, { branch: "trunk" });
  await commitFiles(repo, { "notes.txt": "kept\n" }, "Explain the widget");
  await git(repo, "tag", "-a", "v1.0.0", "-m", "Release");
  const explore = bash("node -p 6*7 | tee scratch.txt; git log -1 --format=%s v1.0.0");
  const strays = steps(
    { calls: writeAndSubmit({ ...moduleFiles("a"), "notes.txt": "stray\n" }).calls.slice(0, -1) },
    bash("git add -A; git commit -qm MARK-COMMIT; git tag MARK-TAG"),
    call("submit_work", { summary: "MARK-SUMMARY" }),
  );
  const undoes = steps(
    bash("git checkout -- notes.txt; git status --short"),
    call("submit_work", { summary: "Undone." }),
  );
  const run = await factory.run({
    repo,
    roles: {
      planner: steps(explore, submitPlan([moduleIssue("a", { ahead: { researcher: "How?" } })])),
      "plan-reviewer": steps(call("gate_results", {}), explore, approve),
      researcher: steps(explore, call("submit_notes", { notes: "So." })),
      coder: byAttempt(strays, undoes),
      reviewer: steps(bash("git log --all --format=%s%d -3; git diff --name-only base"), approve),
    },
  });

  expect(run.outcome).toMatchObject({ status: "ready", issues: [{ attempts: 2 }] });
  const lastResult = (role) => run.requests(role).at(-1).results.at(-1).text;
  for (const role of ["planner", "plan-reviewer", "researcher"])
    expect(lastResult(role)).toBe("42\nExplain the widget");
  expect(run.requests("planner")[0].prompt).toContain(`node ${process.versions.node}`);
  expect(run.requests("plan-reviewer")[1].results[0].text).toMatch(/^- test \(.*passed/m);
  expect(lastResult("coder")).not.toContain("notes.txt");
  expect(lastResult("reviewer")).toMatch(/^The change .*\nExplain the widget .*trunk.*\nStart\nsrc\/a.js\ntest\/a/);
  expect(JSON.stringify(run.requests("reviewer"))).not.toContain("MARK");
  const changed = await git(repo, "diff", "--name-only", "trunk", run.outcome.branch);
  expect(changed.split("\n")).toEqual(Object.keys(moduleFiles("a")));
});

test("a coder that submits with git's work unfinished is told once, and loses no attempt", async () => {
  const repo = await nodeRepo();
  await commitFiles(repo, { "notes.txt": "kept\n" });
  const submit = call("submit_work", { summary: "Done." });
  const coder = steps(
    { calls: writeAndSubmit(moduleFiles("a")).calls.slice(0, -1) },
    bash("git stash -u; git checkout HEAD~; git worktree add old base"),
    submit,
    bash("git worktree remove old; git checkout -; git stash apply"),
    submit,
  );
  const run = await factory.run({ repo, roles: { planner: submitPlan([moduleIssue("a")]), coder } });
  expect(run.outcome).toMatchObject({ status: "ready", issues: [{ attempts: 1 }] });
  expect(run.requests("coder")[3].results.at(-1).text).toMatch(/^Nothing was submitted.*stash.*HEAD is on.*worktree/s);
});

test("the planner reads while a first set-up runs, and waits for it only where it must", async () => {
  let release = () => {};
  const released = new Promise((resolve) => (release = resolve));
  const host = await serveDuringTest((_, response) => released.then(() => response.end("installed")));
  const settings = `setup: curl -s http://${host} >made.txt\ngates: [{ name: test, run: node --test }]\n`;
  const repo = await nodeRepo({ "millwright.yml": settings });
  const { projectId } = await api.projects.add({ origin: repo, forRun: true });
  const { path } = await api.attachments.add({ projectId, name: "a.log", base64: btoa("It broke.") });
  const planner = steps(
    call("read", { path }),
    call("grep", { pattern: "^setup" }),
    () => release() ?? call("read", { path: "made.txt" }),
    submitPlan([moduleIssue("a")]),
  );
  const run = await factory.run({
    repo,
    brief: `Add a. See ${path}`,
    settings: { allowedHosts: [host] },
    roles: { planner, coder: writeAndSubmit(moduleFiles("a")) },
  });
  const [, attached, searched, read] = run.requests("planner").map(({ results }) => results.at(-1)?.text);
  expect(attached).toBe("It broke.");
  expect(searched).toMatch(/^millwright.yml:1:setup.*\n\[Set-up is still running/);
  expect(read).toBe("installed");
});
