import { expect, test } from "vitest";
import { submitPlan, writeAndSubmit } from "@/demo/scripted-model/by-role";
import { api, useFactory } from "../support/factory";
import { eventually, untilRun, useForgeProjects } from "../support/forge-projects";
import { git, tempDir } from "../support/git-fixture";
import { moduleFiles, moduleIssue } from "../support/node-project";

const factory = useFactory();
const projects = useForgeProjects();

test("a pull request on rewritten history is closed and replaced, and the new one follows a rename", async () => {
  factory.play({ planner: submitPlan([moduleIssue("a")]), coder: writeAndSubmit(moduleFiles("a")) });
  const { projectId, origin, as } = await projects.add({ files: { "prod.env": "HOST=db.internal.example\n" } });
  const { runId } = await api.briefs.file({ projectId, brief: "Add a.", autoSign: true });
  const first = await untilRun(runId);

  const clone = tempDir();
  await git(clone, "clone", "--quiet", origin.replace("//", `//bot:${projects.forge().token}@`), ".");
  await git(clone, "rm", "--quiet", "prod.env");
  await git(clone, "commit", "--quiet", "--amend", "--no-edit");
  await git(clone, "push", "--quiet", "--force");
  await eventually(() => as("bot", `GET ~/pulls/${first.forge.pull.number}`)).toMatchObject({ state: "closed" });
  const second = await untilRun(runId, ({ status, branch }) => status === "ready" && branch !== first.branch);

  await as("bot", "PATCH ~/branches/main", { name: "stable" });
  await api.runs.approve({ runId, commit: second.integration.head });
  expect(await untilRun(runId, ({ ended, halt }) => ended || halt)).toMatchObject({ status: "merged" });
  expect(await as("bot", "GET ~/pulls?state=all")).toMatchObject([
    { merged: true, base: { ref: "stable" } },
    { merged: false },
  ]);
  await git(clone, "fetch", "--quiet", "--prune");
  expect(await git(clone, "log", "--remotes", "--name-only", "--format=")).not.toContain("prod.env");
});
