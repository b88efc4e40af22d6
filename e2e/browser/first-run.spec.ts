import { makeRepo, tempDir } from "@/e2e/support/git-fixture";
import { press, submit } from "./support/actions";
import { expect, OWNER, PASSWORD, test, useNewInstance } from "./support/fixtures";
import { inspect } from "./support/inspect";

// This journey needs an instance that nobody has used.
// biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
test.use({ instance: ({}, use) => useNewInstance(use, { MILLWRIGHT_CHECK_ON_ADD: "" }) });

test("from the printed link to the first brief", async ({ visitor, instance, model }) => {
  const page = await visitor();
  await page.goto("/runs");
  await expect(page.getByText("This instance has no owner yet")).toBeVisible();

  await page.goto(instance.setupUrl);
  await expect(page.getByRole("heading", { name: "Welcome to Millwright" })).toBeVisible();
  await inspect(page, "owner-setup");
  await submit(page, { Name: OWNER.name, "E-mail": OWNER.email, Password: PASSWORD }, "Create account");

  await expect(page.getByRole("heading", { name: "Connect a model" })).toBeVisible();
  await inspect(page, "first-run");
  await submit(page, { Address: model.url, "API key": "a-wrong-key" }, "List models");
  await expect(page.getByRole("main").getByRole("alert")).toContainText(/key/i);
  await submit(page, { "API key": model.apiKey }, "List models");
  await expect(page.getByLabel("Model", { exact: true })).toHaveValue("scripted");
  await inspect(page, "first-run-models");
  await press(page, "Save and test");
  await expect(page.getByText("anthropic:scripted", { exact: true })).toBeVisible();

  await submit(page, { Repository: tempDir() }, "Add project");
  await expect(page.getByRole("main").getByRole("alert")).toContainText(/repository/i);
  await submit(page, { Repository: await makeRepo({ "README.md": "# Notes\n" }), Name: "notes" }, "Add project");
  await expect(page.getByRole("link", { name: "Write a brief" })).toHaveAttribute("href", /\/briefs\/new\?project=\w/);
  await expect(page.getByRole("region", { name: "Check" })).toContainText(/The check failed.*No gates are declared/);

  await page.goto(instance.setupUrl);
  await expect(page.getByText("This link has been used or has expired")).toBeVisible();
});
