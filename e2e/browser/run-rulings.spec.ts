import { EventEmitter, once } from "node:events";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { byRole, call, submitPlan, writeAndSubmit } from "@/demo/scripted-model/by-role";
import { git } from "@/e2e/support/git-fixture";
import { moduleFiles, moduleIssue, nodeRepo } from "@/e2e/support/node-project";
import { press, submit } from "./support/actions";
import { expect, test } from "./support/fixtures";
import { inspect } from "./support/inspect";
import { answer } from "./support/runs";

test("an alarm, a paused issue, a disputed finding and a merge by hand are settled in the inbox", async ({
  owner,
  model,
}) => {
  const { page, api } = owner;
  const cue = new EventEmitter();
  const [asked, released] = [once(cue, "asked"), once(cue, "release")];
  model.play(
    byRole({
      planner: { ...submitPlan([moduleIssue("a")]), usage: { inputTokens: 750_000, outputTokens: 10 } },
      coder: async () => {
        cue.emit("asked");
        await released;
        return writeAndSubmit(moduleFiles("a"));
      },
      reviewer: call("submit_review", {
        findings: [{ severity: "S2", summary: "It drops the sign.", file: "src/a.js" }],
      }),
      verifier: (request) =>
        call("submit_verdict", { confirmed: request.model === "judge", evidence: "I ran it with -1." }),
    }),
  );
  await api.models.save.mutate({ judges: [{ model: "anthropic:judge", promoted: true }] });
  const origin = await nodeRepo();
  const { projectId } = await api.projects.add.mutate({ origin });
  await api.projects.update.mutate({ projectId, settings: { runTokens: 1_000_000 } });
  const { runId } = await api.briefs.file.mutate({ projectId, brief: "Add a", autoSign: true });
  const inbox = page.getByRole("list", { name: "Inbox" });
  const open = (title: string) => inbox.getByRole("button", { name: title }).click();

  await page.goto(`/?project=${projectId}`);
  await open("The run's budget is 70% spent");
  await inspect(page, "inbox-alarm");
  await submit(page, { "The run's budget, in tokens": "3000000" }, "Raise the budget");
  await expect(page.getByText("Nothing needs a person")).toBeVisible();

  await asked;
  await api.issues.pause.mutate({ runId, issue: "a", paused: true });
  cue.emit("release");
  await open("a is paused");
  await press(page, "Resume issue");

  await open("The judges disagree on F1");
  const finding = page.getByRole("article", { name: "Finding F1" });
  await expect(finding).toContainText(/refuted it.*confirmed it/);
  await expect(finding.getByRole("button", { name: "Waive" })).toHaveCount(0);
  await inspect(page, "inbox-disputed");
  await answer(finding, "Dismiss", { Reason: "It has no sign." }, "Dismiss");

  await writeFile(join(origin, "src/first.js"), "// mine\n");
  await open("Approve the merge");
  await answer(page, "Approve the merge", {}, "Approve");
  await open("Finish the merge by hand");
  await expect(page.getByLabel("Command that finishes the merge").first()).toHaveValue(/merge --ff-only/);
  await inspect(page, "inbox-by-hand");
  expect(await git(origin, "status", "--porcelain")).toContain("src/first.js");
});
