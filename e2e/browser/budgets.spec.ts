import { byRole, call, submitPlan } from "@/demo/scripted-model/by-role";
import { moduleIssue, nodeRepo } from "@/e2e/support/node-project";
import { press, submit } from "./support/actions";
import { expect, test } from "./support/fixtures";
import { inspect } from "./support/inspect";

test("a dollar budget asks for a price, the plan shows its cost, and a missed cache is told", async ({
  owner,
  model,
}) => {
  const { page, api } = owner;
  // The planner looks about for a long time, and only a few of its calls hit the cache.
  const planner = ({ step }) => ({
    ...(step < 11 ? call("glob", { pattern: `src/${step}*` }) : submitPlan([moduleIssue("a")])),
    usage: { inputTokens: 60_000, cacheReadTokens: step === 5 ? 20_000 : 0, cacheWriteTokens: 0, outputTokens: 100 },
  });
  model.play(byRole({ planner }));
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
  await inbox.getByRole("button", { name: "no cache hits" }).click();
  await expect(page.getByText("Likely causes")).toBeVisible();
  await inspect(page, "inbox-cache");
  await press(page, "Dismiss");
  await expect(inbox).not.toContainText("no cache hits");

  await page.goto(`/runs/${runId}`);
  await expect(page.getByTitle("read from the providers' caches")).toContainText("3%");
  await page.goto(`/runs/${runId}/plan`);
  await expect(page.getByText("From typical conversations")).toBeVisible();
  await expect(page.getByText("tokens or $500")).toBeVisible();
  await page.keyboard.press("Control+k");
  await page.getByRole("option", { name: "Change a budget" }).click();
  await submit(page, { "The run's budget, in dollars": "5" }, "Change");
  await expect(page.getByText("tokens or $5.00")).toBeVisible();
  await expect(page.getByText("may exceed the run's budget of $5.00")).toBeVisible();
  await inspect(page, "plan-cost");
});
