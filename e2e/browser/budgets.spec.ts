import { byRole, submitPlan } from "@/demo/scripted-model/by-role";
import { moduleIssue, nodeRepo } from "@/e2e/support/node-project";
import { press, submit } from "./support/actions";
import { expect, test } from "./support/fixtures";
import { inspect } from "./support/inspect";

test("a dollar budget asks for the model's price, and a run's budget can be lowered", async ({ owner, model }) => {
  const { page, api } = owner;
  model.play(byRole({ planner: submitPlan([moduleIssue("a")]) }));
  const { projectId } = await api.projects.add.mutate({ origin: await nodeRepo() });
  await page.goto(`/projects/${projectId}/settings`);
  const budgets = page.locator("form").filter({ hasText: "Dollars a run" });
  await expect(budgets).toContainText("anthropic:scripted has no price");
  await submit(budgets, { "Dollars a run": "500" }, "Save");
  await expect.poll(async () => (await api.projects.get.query({ projectId })).settings.runUsd).toBe(500);
  await inspect(page, "budgets-unpriced");

  const { runId } = await api.briefs.file.mutate({ projectId, brief: "Add a" });
  await page.goto(`/?project=${projectId}`);
  const inbox = page.getByRole("list", { name: "Inbox" });
  await inbox.getByRole("button", { name: "has no price" }).click();
  await inspect(page, "inbox-price");
  await press(page, "Give its price");
  await submit(page.getByRole("dialog"), { Input: "3", Output: "15" }, "Save");
  await expect(inbox).toContainText("Sign the plan");

  await page.goto(`/runs/${runId}/plan`);
  await expect(page.getByText("tokens or $500")).toBeVisible();
  await page.keyboard.press("Control+k");
  await page.getByRole("option", { name: "Change a budget" }).click();
  await submit(page, { "The run's budget, in dollars": "20" }, "Change");
  await expect(page.getByText("tokens or $20")).toBeVisible();
});
