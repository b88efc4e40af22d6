import { press, submit } from "./support/actions";
import { expect, test } from "./support/fixtures";
import { inspect } from "./support/inspect";

test("an owner sets retention and purges a secret, and both are on the audit timeline", async ({ join }) => {
  const { page, api } = await join("owner");
  const secret = "pasted-by-mistake-4711";
  await api.account.createToken.mutate({ name: secret, days: null });

  await page.goto("/settings/storage");
  await submit(page, { Transcripts: "90" }, "Save retention");
  await expect.poll(() => api.storage.retention.query()).toMatchObject({ transcripts: 90, gateOutput: null });
  await inspect(page, "storage");

  await press(page, "Purge a secret");
  const dialog = page.getByRole("dialog");
  await submit(dialog, { Secret: "short" }, "Purge");
  await expect(dialog.getByRole("alert")).toContainText("could corrupt the log");
  await submit(dialog, { Secret: secret }, "Purge");
  await expect(dialog).toContainText("Removed it from 2 places");
  await inspect(page, "purged");

  await page.goto("/audit");
  await expect(page.getByText("purged a secret from 2 places")).toBeVisible();
  await expect(page.getByText("changed the retention setting")).toBeVisible();
  await expect(page.getByRole("main")).not.toContainText(secret);
});
