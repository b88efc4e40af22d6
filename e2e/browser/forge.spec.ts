import { byRole, submitPlan, writeAndSubmit } from "@/demo/scripted-model/by-role";
import { startForge } from "@/e2e/support/forge-repository";
import { moduleFiles, moduleIssue } from "@/e2e/support/node-project";
import { press, submit } from "./support/actions";
import { expect, test } from "./support/fixtures";
import { inspect } from "./support/inspect";

test("an admin connects a forge; a labelled issue becomes a pull request, which an approval merges", async ({
  owner: { page, api },
  model,
}) => {
  test.slow();
  model.play(byRole({ planner: submitPlan([moduleIssue("a")]), coder: writeAndSubmit(moduleFiles("a")) }));
  const forge = await startForge();
  const { origin, as, open, label } = await forge.addRepository();
  const { projectId } = await api.projects.add.mutate({ origin });
  const part = (name: string) =>
    page.locator("section").filter({ has: page.getByRole("heading", { name, exact: true }) });
  try {
    await page.goto(`/projects/${projectId}`);
    await page.getByRole("link", { name: "Forge and autonomy" }).click();
    await submit(page, { Token: "wrong", "Seconds between polls": "3600" }, "Connect");
    await expect(part("Forge").getByRole("alert")).toContainText("wrong, expired or revoked");
    await submit(page, { Token: forge.token }, "Connect");
    await press(page, "Make a secret");
    const secret = await page.getByLabel("Webhook secret, shown once", { exact: true }).inputValue();
    const url = await page.getByLabel("Webhook URL", { exact: true }).inputValue();
    await page.getByLabel("Level").selectOption("lights-out");
    await submit(part("Autonomy"), { "Merge up to this many lines": "1" }, "Save");
    await expect(part("Autonomy")).toContainText("Set by Olive Marsh");
    await inspect(page, "forge");

    const config = { url, secret, content_type: "json" };
    await as("bot", "POST ~/hooks", { type: "gitea", active: true, events: ["issues"], config });
    const issue = await open("ada");
    await label(issue, "factory");
    const runs = async () => (await api.views.runs.query({ projectId })).items;
    await expect.poll(runs, { timeout: 120_000 }).toMatchObject([{ status: "ready" }]);
    await page.goto(`/runs/${(await runs())[0]?.id}/merge`);
    await expect(page.getByRole("link", { name: "Pull request #2" })).toBeVisible();
    await expect(page.getByText("Lights out leaves this merge to a person. It changes 2 lines")).toBeVisible();
    await page.getByRole("button", { name: /^Approve/ }).click();
    await page
      .getByRole("dialog")
      .getByRole("button", { name: /^Approve/ })
      .click();
    await expect(page.getByText("Merged into main.")).toBeVisible({ timeout: 60_000 });
    expect(await as("bot", "GET ~/pulls/2")).toMatchObject({ merged: true });
  } finally {
    await api.forges.disconnect.mutate({ projectId });
    await forge.stop();
  }
});
