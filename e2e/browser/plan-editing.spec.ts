import { byRole, call, submitPlan, writeAndSubmit } from "@/demo/scripted-model/by-role";
import { makeRepo } from "@/e2e/support/git-fixture";
import { expect, test } from "./support/fixtures";
import { inspect } from "./support/inspect";
import { answer, fileBrief } from "./support/runs";

const SAVE = "Save as a new version";

test("a signed plan gets a gate and its dropped issue back, and its settings are committed", async ({
  owner,
  model,
}) => {
  const { page, api } = owner;
  const notes = [{ key: "notes", kind: "docs", claims: ["notes.md"] }];
  const planner = submitPlan(notes, { assumptions: ["The notes are in English."] });
  model.play(byRole({ planner, coder: call("give_up", { reason: "No." }) }));
  const repo = await makeRepo({ "millwright.yml": "gates: [{ name: own, run: 'true' }]\n" });
  const { runId, path } = await fileBrief(owner, repo, { brief: "Write notes", autoSign: true });
  await page.goto(`${path}/plan`);
  await expect(page.getByText("The notes are in English.")).toBeVisible();
  await expect(page.getByText("signed version 1")).toBeVisible();
  await api.issues.drop.mutate({ runId, issue: "notes", reason: "Not now." });
  await expect(page.getByText("This issue was dropped.")).toBeVisible();

  await answer(page, "Add a gate", { Name: "lint", Command: "! grep -s TODO notes.md" }, SAVE);
  await expect(page.getByRole("listitem", { name: 'the gate "lint"' })).toContainText("Set by");
  await answer(page, "Bring back notes", {}, SAVE);
  await expect(page.getByText("Comes back")).toBeVisible();
  await page.getByRole("radio", { name: "Changes" }).click();
  await expect(page.getByRole("insertion")).toHaveText(["+gate lint: ! grep -s TODO notes.md", "+notes"]);

  model.play(byRole({ coder: writeAndSubmit({ "notes.md": "Done\n" }) }));
  await answer(page, "Sign the plan", {}, "Sign");
  await page.getByRole("radio", { name: "Plan" }).click();
  await page.getByRole("button", { name: "Commit millwright.yml" }).scrollIntoViewIfNeeded();
  await inspect(page, "plan-settings");
  await answer(page, "Commit millwright.yml", {}, "Add the commit");
  await expect(page.getByText("commits millwright.yml to the run's branch")).toBeVisible();
});

test("a person edits what the set-up agent found, and revises the plan to end a stop", async ({ owner, model }) => {
  const { page } = owner;
  const notes = [{ key: "notes", kind: "docs", claims: ["notes.md"] }];
  const setup = call("submit_settings", { env: { WORD: "set" }, reason: "The tests read WORD as they load." });
  const coder = call("give_up", { reason: "It needs a second file." });
  model.play(byRole({ setup, planner: submitPlan(notes), coder }));
  const needsWord = (name: string): string =>
    `process.env.WORD.length;\nconst test = require("node:test");\ntest("${name}", () => {});\n`;
  const repo = await makeRepo({
    ".github/workflows/ci.yml": "on: push\njobs: { lint: { steps: [{ uses: golangci/golangci-lint-action@v9 }] } }\n",
    "test/a.test.js": needsWord("a works"),
    "test/b.test.js": needsWord("b works"),
    "tools/c.spec.js": needsWord("c works"),
  });
  const { path, inbox } = await fileBrief(owner, repo, { brief: "Write notes" });
  await page.goto(`${path}/plan`);
  const found = page.getByRole("region", { name: "The set-up agent" });
  await expect(found).toContainText("The tests read WORD as they load.");
  await expect(found.getByRole("insertion")).toHaveText("+env: WORD=set");
  await expect(page.getByText("1 of 3 test files never ran")).toBeVisible();
  await expect(page.getByText("tools/c.spec.js", { exact: true })).toBeVisible();
  await page.getByRole("heading", { name: "CI checks with no gate" }).scrollIntoViewIfNeeded();
  await inspect(page, "plan-setup-agent");
  const fields = { "Set-up": "echo prepared", Variables: "WORD=set\nTZ=UTC", Preview: "echo no app; exit 1" };
  await answer(page, "Edit the set-up", fields, SAVE);
  await expect(page.getByRole("listitem", { name: "the variables" })).toContainText("TZ=UTC");
  await expect(page.getByText("echo prepared", { exact: true })).toBeVisible();
  await expect(page.getByRole("status").filter({ hasText: "The preview does not start" })).toContainText("no app");
  await answer(page, "Sign the plan", {}, "Sign");

  await page.goto(inbox);
  await expect(page.getByText("It needs a second file.")).toBeVisible();
  const planner = call("change_plan", { change: [{ key: "notes", claims: ["notes.md", "more.md"] }] });
  model.play(byRole({ planner, coder: writeAndSubmit({ "notes.md": "Done\n", "more.md": "More\n" }) }));
  await answer(page, "Revise the plan", { "Message to the planner": "Give it a second file." }, "Send");
  await page.goto(`${path}/plan`);
  await answer(page, "Sign the plan", {}, "Sign");
  await page.goto(`${path}/merge`);
  await expect(page.getByRole("button", { name: "Approve" })).toBeEnabled();
});
