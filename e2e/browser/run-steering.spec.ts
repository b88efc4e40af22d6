import { EventEmitter, once } from "node:events";
import { paceModel } from "@/demo/pace-model";
import { byAttempt, byIssue, byRole, call, steps, submitPlan, writeAndSubmit } from "@/demo/scripted-model/by-role";
import type { ScriptedReply } from "@/demo/scripted-model/script";
import { commitFiles, git } from "@/e2e/support/git-fixture";
import { moduleFiles, moduleIssue, nodeRepo, testFile } from "@/e2e/support/node-project";
import { press, submit } from "./support/actions";
import { expect, test } from "./support/fixtures";
import { inspect } from "./support/inspect";
import { answer, fileBrief, openTab } from "./support/runs";

test("a viewer watches a coder write while a maintainer steers it", async ({ owner, join, model }) => {
  const cue = new EventEmitter();
  const held = { "First ": once(cue, "start"), "then ": once(cue, "finish") };
  const paced = await paceModel({ url: model.url, pause: async (word) => held[word] });
  await owner.api.models.connect.mutate({ provider: "anthropic", baseUrl: paced.url, apiKey: model.apiKey });
  const look = {
    text: "First I look, then I write. Only after that will I submit it.",
    ...call("bash", { command: "echo $((6 * 7))" }),
  };
  model.play(
    byRole({
      coder: (request) =>
        request.messages.some(({ role }) => role === "assistant") ? writeAndSubmit(moduleFiles("a")) : look,
    }),
  );
  const { projectId } = await owner.api.projects.add.mutate({ origin: await nodeRepo() });
  const [{ page }, { page: viewer }] = await Promise.all([join("maintainer"), join("viewer")]);

  await page.goto(`/briefs/new?project=${projectId}`);
  await page.getByLabel("File as a single issue").click();
  await page.getByLabel("Sign the plan in my name").click();
  await submit(page, { Brief: "Add a" }, "File the brief");
  await page.waitForURL(/runs/);
  await expect(page.getByRole("log")).toContainText("Prompt");
  await viewer.goto(page.url());
  await expect(viewer.getByRole("heading", { name: "Coder" })).toBeVisible();
  await expect(viewer.getByRole("button", { name: /Pause|Message the coder/ })).toHaveCount(0);

  await answer(page, "Message the coder", { Message: "Keep it small." }, "Send");
  await press(page, "Pause");
  await expect(viewer.getByText("Paused", { exact: true })).toBeVisible();
  await press(page, "Resume");
  await expect(viewer.getByText("Building")).toBeVisible();
  await viewer.getByRole("button", { name: "Coder" }).last().click();
  await expect(viewer).toHaveURL(/step=\d+/);
  cue.emit("start");
  await expect(viewer.getByRole("log")).toContainText("First I look,");
  await expect(viewer.getByRole("log")).not.toContainText("then I write");
  await viewer.context().setOffline(true);
  cue.emit("finish");
  await expect(page.getByRole("link", { name: "Read the evidence" })).toBeVisible();
  await viewer.context().setOffline(false);
  await expect(viewer.getByText("First I look, then I write.")).toHaveCount(1);
  await viewer.getByRole("button", { name: "bash" }).click();
  await expect(viewer.getByRole("log").locator("pre").last()).toContainText("42");
  expect(JSON.stringify(model.requests.findLast(({ role }) => role === "coder")?.messages)).toContain("Keep it small.");

  await openTab(page, "Plan");
  const contract = { Key: "b", Title: "Add b", Objective: "Add b", Criteria: "It works", Claims: "src/b.js" };
  await answer(page, "Add an issue", contract, "Save as a new version");
  await expect(viewer.getByText("Sign version 2 of the plan")).toBeVisible();
  await press(page, "Keep the signed plan");
  await expect(viewer.getByText("Ready", { exact: true })).toBeVisible();
  await page.keyboard.press("ControlOrMeta+k");
  await page.getByRole("combobox").last().fill("Cancel run");
  await page.keyboard.press("Enter");
  await press(page.getByRole("dialog"), "Cancel the run");
  await expect(viewer.getByText("Cancelled")).toBeVisible();
  paced.close();
});

test("a question, stopped work, a spent budget and blocked issues are answered where they show", async ({
  owner,
  join,
  model,
}) => {
  const origin = await nodeRepo({ "MISSION.md": "Modules." });
  const giveUp = call("give_up", { reason: "I cannot see how." });
  const flaky = { ...moduleFiles("flaky"), "test/unsteady.test.js": testFile("is unsteady", "false") };
  let planReview: ScriptedReply = { status: 401 };
  model.play(
    byRole({
      "plan-reviewer": () => planReview,
      triager: ({ prompt }) =>
        call(
          "submit_triage",
          prompt.includes("All five")
            ? { verdict: "accept", reason: "" }
            : { verdict: "ask", reason: "Which modules?" },
        ),
      planner: submitPlan([
        moduleIssue("flaky", { claims: ["test/unsteady.test.js"] }),
        moduleIssue("guided"),
        moduleIssue("mended"),
        moduleIssue("hopeless"),
        moduleIssue("poor", { budget: 10 }),
      ]),
      coder: byIssue({
        flaky: steps(writeAndSubmit(flaky, "Wrote it once more.")),
        guided: byAttempt(giveUp, writeAndSubmit(moduleFiles("guided"))),
        mended: giveUp,
        hopeless: giveUp,
        poor: writeAndSubmit(moduleFiles("poor")),
      }),
    }),
  );
  const { page } = await join("maintainer");
  const { path, inbox } = await fileBrief(owner, origin, { brief: "Add modules", autoSign: true });
  const open = (title: string) =>
    page.getByRole("list", { name: "Inbox" }).getByRole("button", { name: title }).click();

  await page.goto(inbox);
  await expect(page.getByText("Which modules?")).toBeVisible();
  await submit(page, { "Your answer": "All five" }, "Answer");
  await open("The run has stopped");
  planReview = { text: "Looks fine to me." };
  await press(page, "Resume run");
  await open("An agent gave no verdict");
  planReview = call("submit_review", { findings: [] });
  await press(page, "Try again");
  await open("The budget of poor is spent");
  await submit(page, { "The budget of poor, in tokens": "500000" }, "Raise the budget");
  await open("guided is blocked");
  await expect(page.getByText("I cannot see how.")).toBeVisible();
  await expect(page.getByRole("button", { name: "Revise the plan" })).toBeVisible();
  await answer(page, "Unblock with guidance", { Guidance: "Copy first.js." }, "Send to the coder");
  await open("hopeless is blocked");
  await answer(page, "Drop issue", { Reason: "Not needed." }, "Drop");
  await git(origin, "switch", "--create", "mend");
  await commitFiles(origin, moduleFiles("mended"));
  await git(origin, "switch", "main");
  await open("mended is blocked");
  await answer(page, "Check out and mend", { "Branch with your fix": "mend" }, "Gate this branch");
  await open("flaky is blocked");
  // Which limit it hits depends on when the other issues merge, as their tests change its output.
  await expect(page.getByText(/The same failure each time|One gate stays red/)).toBeVisible();
  await expect(page.getByText("FAILED is unsteady")).toBeVisible();
  await expect(page.getByText("Wrote it once more.").nth(2)).toBeVisible();
  await inspect(page, "inbox-blocked");

  await owner.page.goto(path);
  const inspector = owner.page.getByRole("region", { name: "Inspector" });
  await expect(inspector.getByRole("heading")).toHaveText(/Gates, attempt \d/);
  await expect(inspector.getByRole("log")).toContainText("# fail 1");
  await expect(owner.page.getByTitle("Tokens spent on dropped").locator("dd")).not.toHaveText("0");
  await inspect(owner.page, "run-failed");

  await page.getByRole("link", { name: "Open the issue" }).click();
  await answer(page, "Quarantine", { Reason: "It always was." }, "Quarantine");
  await press(page, "Run again");
  await owner.page.getByRole("link", { name: "Read the evidence" }).click();
  await expect(owner.page.getByText("4 of 5 merged")).toBeVisible();
  await expect(owner.page.getByRole("region", { name: "Where to look" })).toContainText(
    /Maya Chen dropped hopeless, so the branch lacks it: Not needed.*Maya Chen quarantined/,
  );
});
