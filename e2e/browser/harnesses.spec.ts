import { nodeRepo } from "@/e2e/support/node-project";
import { press, row, submit } from "./support/actions";
import { expect, test } from "./support/fixtures";
import { inspect } from "./support/inspect";

test("an admin chooses harnesses and budgets, and attended work is taken, seen and released", async ({
  owner,
  join,
}) => {
  const { page, api } = owner;
  await page.goto("/settings/harnesses");
  await press(page, "Change planner");
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Harness", { exact: true }).selectOption("ACP agent");
  await submit(dialog, { Command: "my-agent acp", Variables: "no equals sign" }, "Save");
  await expect(dialog.getByRole("alert")).toContainText("NAME=value");
  await inspect(page, "harness-dialog");
  await dialog.getByLabel("Harness", { exact: true }).selectOption("Attended");
  await press(dialog, "Save");
  await expect(row(page, "People do the work")).toContainText("Planner");
  await inspect(page, "harnesses");

  await api.harnesses.save.mutate({ role: "default", harness: { kind: "attended" } });
  const { projectId } = await api.projects.add.mutate({ origin: await nodeRepo() });
  await page.goto(`/projects/${projectId}/settings`);
  const budgets = page.locator("form").filter({ hasText: "Tokens a run" });
  await submit(budgets, { "Tokens a run": "900000", "Dollars a run": "2.5", "Tokens an issue": "70000" }, "Save");
  const saved = async () => (await api.projects.get.query({ projectId })).settings;
  await expect.poll(saved).toMatchObject({ runTokens: 900_000, runUsd: 2.5, issueTokens: 70_000 });

  const { runId } = await api.briefs.file.mutate({ projectId, brief: "Attend to this." });
  await page.goto("/attended");
  await expect(row(page, "Attend to this")).toContainText("Waiting");
  const maintainer = await join("maintainer");
  const { work } = await maintainer.api.attended.take.mutate({ runId, context: "main" });
  const lease = Number(work.id.split("/")[1]);
  const read = { runId, lease, tool: "read", input: { path: "src/first.js" } };
  expect((await maintainer.api.attended.useTool.mutate(read)).output).toContain('"first"');
  await expect(row(page, "Attend to this")).toContainText(maintainer.name);
  await inspect(page, "attended");
  await press(page, "Release");
  await expect(row(page, "Attend to this")).toContainText("Waiting");
});
