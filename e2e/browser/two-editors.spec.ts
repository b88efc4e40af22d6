import { agentText } from "../support/agent-text";
import { nodeRepo } from "../support/node-project";
import { press, submit } from "./support/actions";
import { expect, test } from "./support/fixtures";
import { inspect } from "./support/inspect";

const HOSTS = "Hosts that set-up may reach";
const SECOND_APPROVER = "Require a second approver";
const part = (page, name) => page.locator("section").filter({ has: page.getByRole("heading", { name, exact: true }) });

test("two admins have one form open, and neither undoes the other", async ({ owner, join }) => {
  const { api, page: theirs } = owner;
  const { page: mine } = await join("admin");
  const { projectId } = await api.projects.add.mutate({ origin: await nodeRepo() });
  const settings = async () => (await api.projects.get.query({ projectId })).settings;
  for (const page of [mine, theirs]) await page.goto(`/projects/${projectId}/settings`);
  await mine.getByLabel(HOSTS).fill("mine.example.com");
  await mine.getByLabel("Tokens a run").fill("700000");

  await theirs.getByLabel(SECOND_APPROVER).click();
  await submit(part(theirs, "Rules"), { [HOSTS]: "theirs.example.com" }, "Save");
  await submit(part(theirs, "Budgets"), { "Tokens a run": "900000" }, "Save");
  await expect.poll(settings).toMatchObject({ secondApprover: true, runTokens: 900_000 });

  await press(part(mine, "Rules"), "Save");
  await expect(mine.getByLabel(HOSTS)).toHaveValue("theirs.example.com, mine.example.com");
  await expect(mine.getByLabel(SECOND_APPROVER)).toBeChecked();

  // The page has fetched the new budget by now, but the form still starts from what it showed.
  const budgets = part(mine, "Budgets");
  await press(budgets, "Save");
  await expect(budgets.getByRole("alert")).toContainText("they set it to 900,000");
  await expect(mine.getByLabel("Tokens a run")).toHaveValue("700000");
  await inspect(mine, "refused-save");
  await press(budgets, "Overwrite their change");
  await expect(mine.getByText("Saved", { exact: true })).toBeVisible();
  await expect.poll(settings).toMatchObject({ secondApprover: true, runTokens: 700_000 });

  for (const name of ["first-editor", "second-editor"])
    await api.agents.save.mutate({ text: agentText(name, "Edit.") });
  await mine.goto("/agents/first-editor");
  await press(mine, "Edit");
  await submit(mine, { "AGENT.md": agentText("second-editor", "Mine.") }, "Save as a new version");
  await expect(mine.getByRole("main").getByRole("alert")).toContainText("The name second-editor is taken");
  await submit(mine, { "AGENT.md": agentText("third-editor", "Mine.") }, "Save as a new version");
  await expect(mine.getByRole("heading", { name: "Version 2" })).toBeVisible();
  await expect(mine).toHaveURL(/\/agents\/third-editor$/);
});
