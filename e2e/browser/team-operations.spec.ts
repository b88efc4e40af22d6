import { byAttempt, byRole, submitPlan, writeAndSubmit } from "@/demo/scripted-model/by-role";
import { makeRepo } from "@/e2e/support/git-fixture";
import { startReceiver } from "@/e2e/support/receiver";
import { press, row, submit } from "./support/actions";
import { expect, test } from "./support/fixtures";
import { inspect } from "./support/inspect";

test("an admin sets up models and a channel; a run then shows on the roadmap, health, analytics and audit", async ({
  join,
  model,
  instance,
}) => {
  const [{ page, api }, member, receiver] = await Promise.all([join("admin"), join("member"), startReceiver()]);
  const dialog = page.getByRole("dialog");

  await page.goto("/settings/models");
  await expect(row(page, "Anthropic")).toContainText("3 models");
  await press(row(page, "Anthropic"), "Edit");
  await press(dialog, "List models");
  await submit(dialog, { Model: "scripted", "API key": "a-mistyped-key" }, "Save and test");
  await expect(dialog.getByRole("alert")).toContainText("Nothing was saved");
  await press(dialog, "Close");

  const bedrock = model.access("bedrock", { identity: true });
  await press(page, "Connect a provider");
  await dialog.getByLabel("Provider").selectOption("Amazon Bedrock");
  await dialog.getByLabel("Sign in with").selectOption("Access key");
  const { region, accessKeyId, secretAccessKey, sessionToken = "" } = bedrock.cloud;
  const account = { "Access key ID": accessKeyId, "Secret access key": secretAccessKey, "Session token": sessionToken };
  await submit(dialog, { Region: region, Address: bedrock.baseUrl, ...account }, "List models");
  await dialog.getByLabel("Model", { exact: true }).fill("no such name");
  await expect(dialog.getByRole("radio")).toHaveCount(0);
  await dialog.getByLabel("Model", { exact: true }).fill("SCRIPTED");
  await dialog.getByRole("radio").first().check();
  await press(dialog, "Save and test");
  await expect(row(page, "Amazon Bedrock")).toContainText(/stored access key.*\d models/);

  await page.getByText("A model and an effort for each role").click();
  await page.getByLabel("Effort of the coder").selectOption("Low effort");
  await press(page, "Save models");
  const settings = () => api.models.settings.query();
  await expect.poll(settings).toMatchObject({ default: "anthropic:scripted", efforts: { coder: "low" } });

  await press(page, "Add price");
  await submit(dialog, { Model: "anthropic:scripted", Input: "30", Output: "150" }, "Save");
  await press(page, "Add model");
  await submit(dialog, { Model: "gpt" }, "Add");
  await expect(dialog.getByRole("alert")).toContainText('"gpt" is not a model');
  await submit(dialog, { Model: "anthropic:second" }, "Add");
  await expect(dialog.getByRole("alert")).toContainText(/These exist.*anthropic:scripted/);
  await press(dialog, "Add");
  await expect(row(page, "anthropic:second")).toContainText("Shadow");
  await press(page, "Promote");
  await expect(row(page, "anthropic:second")).toContainText("Votes");
  await inspect(page, "models");

  await page.getByRole("link", { name: "Notifications" }).click();
  await press(page, "Add channel");
  await submit(dialog, { Name: "#factory", Address: receiver.url }, "Add");
  await press(page, "Send a test");
  await expect(row(page, "#factory")).toContainText("Sent just now");
  await inspect(page, "notifications");

  await page.keyboard.press("g");
  await page.keyboard.press("p");
  await press(page, "Add project");
  const origin = await makeRepo({
    "millwright.yml": "gates:\n  - { name: check, run: '! grep -r Helo docs' }\n",
    "docs/index.md": "# Docs\n",
  });
  await submit(dialog, { Repository: origin, Name: "handbook" }, "Add project");
  await page.getByRole("navigation", { name: "Project" }).getByRole("link", { name: "Settings" }).click();
  await page.getByRole("switch", { name: "Require a second approver" }).click();
  await press(page.getByRole("region", { name: "Rules" }), "Save");
  const projectId = page.url().split("/").at(-2);
  await expect.poll(async () => (await api.projects.get.query({ projectId })).settings.secondApprover).toBe(true);
  await inspect(page, "project-settings");

  let release: () => void;
  const released = new Promise<void>((resolve) => (release = resolve));
  const coder = byAttempt(
    writeAndSubmit({ "docs/hello.md": "Helo\n" }),
    writeAndSubmit({ "docs/hello.md": "Hello\n" }),
  );
  model.play(
    byRole({
      planner: submitPlan([{ key: "greeting", kind: "docs", claims: ["docs/**"] }]),
      coder: (request) => released.then(() => coder(request)),
    }),
  );
  const { runId } = await member.api.briefs.file.mutate({
    projectId,
    title: "Greet new readers",
    brief: "Add a greeting.",
  });
  await expect.poll(() => receiver.requests.at(-1)?.body).toContain(`${instance.url}/runs/${runId}`);
  await api.plans.sign.mutate({ runId, version: 1 });

  await page.keyboard.press("Control+k");
  await page.keyboard.type("health");
  await inspect(page, "palette");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("table", { name: "Live agents" })).toContainText("greeting");
  await inspect(page, "health");
  expect(await (await fetch(`${instance.url}/api/health`)).json()).toEqual({ status: "ok", workers: 1 });
  await page.getByRole("switch", { name: "Pause everything" }).click();
  await expect(page.getByText("Everything is paused")).toBeVisible();
  await member.page.goto(`/projects/${projectId}`);
  await expect(member.page.getByText("Everything is paused")).toBeVisible();
  await expect(member.page.getByRole("button", { name: "Resume" })).toHaveCount(0);
  await press(page, "Resume");
  release();

  await expect.poll(async () => (await api.analytics.roadmap.query({ projectId }))[0].status).toBe("ready");
  await member.page.reload();
  await expect(row(member.page, "Greet new readers")).toContainText("1 of 1 issue");
  await inspect(member.page, "roadmap");
  await member.page.getByRole("link", { name: "Projects", exact: true }).first().click();
  await expect(row(member.page, "handbook")).toContainText("1 waiting");
  await inspect(member.page, "projects");
  await member.page.goto(`/analytics?project=${projectId}`);
  await expect(row(member.page, "A gate was red")).toContainText("1");
  await expect(member.page.getByRole("region", { name: "By role" })).toContainText(/coder\d+% cached\$\d/);
  await inspect(member.page, "analytics");

  await page.getByRole("link", { name: "Audit" }).click();
  await expect(row(page, "Ada Okafor signed version 1 of the plan").first()).toContainText(
    "handbook · Greet new readers",
  );
  await inspect(page, "audit");
  await page.keyboard.press("Control+k");
  await page.keyboard.type("new readers");
  await page.getByRole("option", { name: "Greet new readers" }).click();
  await expect(page).toHaveURL(new RegExp(`/runs/${runId}`));
  const [channel] = await api.notifications.list.query();
  await api.notifications.remove.mutate({ id: channel.id });
  receiver.close();
});
