import { join } from "node:path";
import pg from "pg";
import { byAttempt, byRole, submitPlan, writeAndSubmit } from "@/demo/scripted-model/by-role";
import { git } from "../support/git-fixture";
import { moduleFiles, moduleIssue, nodeRepo } from "../support/node-project";
import { press, row, submit } from "./support/actions";
import { expect, test } from "./support/fixtures";
import { inspect } from "./support/inspect";

const TITLE = "<b>Note</b> [x](http://127.0.0.1:9/)";

test("a project is made; an example brief recurs; its run is reported", async ({
  owner: { page, api },
  instance,
  model,
}) => {
  test.slow();
  const coder = byAttempt(writeAndSubmit({}), writeAndSubmit(moduleFiles("a")));
  model.play(byRole({ planner: submitPlan([moduleIssue("a")]), coder }));

  await page.goto("/projects");
  await press(page, "New project");
  await page.getByLabel("Stack").selectOption("TypeScript web app");
  await page.getByLabel("Add an MCP server").check();
  await submit(page, { Name: "My Notes" }, "Make project");
  await expect(page.getByRole("dialog")).toContainText("cannot name a TypeScript web app");
  await inspect(page, "new-project");
  await submit(page, { Name: "notes" }, "Make project");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("notes");
  const made = await git(join(instance.home, "projects/notes"), "ls-tree", "-r", "--name-only", "main");
  expect(made).toMatch(/MISSION.md[\s\S]*index.html[\s\S]*src\/mcp\/server.ts/);
  await expect(api.projects.create.mutate({ name: "notes", stack: "python" })).rejects.toThrow("belongs to");

  // The run is on a repository with nothing to install.
  const origin = await nodeRepo();
  const { projectId } = await api.projects.add.mutate({ origin, name: "Routine" });
  await page.goto(`/briefs/new?project=${projectId}`);
  await press(page, "Example");
  await page.getByRole("menuitem", { name: "A sticky note" }).click();
  await expect(page.getByLabel("Brief", { exact: true })).toHaveValue(/^# A sticky note/);
  await page.getByLabel("Repeat on a schedule").click();
  await page.getByLabel("Cron expression").fill("*/5 * * * *");
  await expect(page.getByText("more than once in an hour")).toBeVisible();
  // On a leap day, so that no real due time falls within the test.
  await page.getByLabel("Cron expression").fill("0 9 29 2 *");
  await page.getByLabel("Time zone").fill("Asia/Tokyo");
  await expect(page.getByText(/Tokyo.*Next: .*29 Feb.*09:00/)).toBeVisible();
  await inspect(page, "recurring-brief");
  await submit(page, { Title: TITLE }, "Schedule the brief");
  const listed = row(page, "Routine");
  await expect(listed).toContainText(/Next: .*29 Feb/);

  async function comeDue(): Promise<void> {
    const client = new pg.Client(instance.env.DATABASE_URL);
    await client.connect();
    const change = `"dueAt" = now(), state = jsonb_set(state::jsonb, '{nextAt}', $2)::json`;
    await client.query(`UPDATE "Recurrence" SET ${change} WHERE "projectId" = $1`, [projectId, Date.now() - 1_000]);
    await client.end();
  }
  await comeDue();
  await expect(listed).toContainText("Last run: needs");
  await comeDue();
  const [{ id, lastRun }] = await api.recurring.list.query({ projectId });
  await api.plans.sign.mutate({ runId: lastRun.id, version: 1 });
  await expect(listed).toContainText("as the last run was unfinished");
  await expect(listed).toContainText("Last run: ready");
  await inspect(page, "recurring");

  async function choose(item: string): Promise<void> {
    await listed.getByRole("button", { name: /^Actions/ }).click();
    await page.getByRole("menuitem", { name: item }).click();
  }
  await choose("Pause");
  await expect(listed).toContainText("Paused");
  await choose("Edit");
  await page.getByLabel("Schedule", { exact: true }).selectOption("Every Monday at 09:00");
  await press(page, "Save");
  await expect(listed).toContainText("Every Monday at 09:00 (Asia/Tokyo)");
  expect((await instance.run(["recurring", "list", id])).stdout).toMatch(/Paused[\s\S]*Skipped on[\s\S]*sticky note/);
  await choose("Delete");
  await press(page, "Delete");
  await expect(listed).toHaveCount(0);

  await page.goto(`/reports?project=${projectId}`);
  await expect(page.getByText("1 failed attempt")).toBeVisible();
  await expect(page.getByRole("link", { name: /^<b>Note<\/b> \[x\]/ })).toHaveCount(2);
  await inspect(page, "period-report");
  await page.getByLabel("First day").fill("2020-01-01");
  await expect(page.getByText("at most 366 days")).toBeVisible();
  await page.getByRole("link", { name: "Reports" }).click();
  await expect(page.getByLabel("First day")).not.toHaveValue("2020-01-01");
  await page.goto(`/runs/${lastRun.id}`);
  await press(page, "Run actions");
  await page.getByRole("menuitem", { name: "Report" }).click();
  await expect(page.getByRole("row", { name: /a, attempt 1.*failed \(contract check\)/ })).toBeVisible();
  await expect(page.getByRole("row", { name: "Olive Marsh's schedule filed the brief" })).toBeVisible();
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Download")]);
  const saved = Buffer.concat(await (await download.createReadStream()).toArray()).toString();
  const printed = await instance.run(["report", "--run", lastRun.id], { env: { MILLWRIGHT_URL: instance.url } });
  expect(saved).toBe(`${printed.stdout}\n`);
});
