import { git } from "@/e2e/support/git-fixture";
import { qsRelease } from "@/e2e/support/releases";
import { press, submit } from "./support/actions";
import { expect, test } from "./support/fixtures";
import { answer, openTab } from "./support/runs";

const SLOW = { timeout: 300_000 };

test("qs gets its strictDepth option through the browser", async ({ owner: { page, api }, model }) => {
  test.skip(!process.env.ALL_RELEASES, "qs takes a minute to install. `npm run check:releases` runs this.");
  test.setTimeout(420_000);
  const { repo, brief, script, after } = await qsRelease();
  model.play(script);
  const { projectId } = await api.projects.add.mutate({ origin: repo });

  await page.goto(`/briefs/new?project=${projectId}`);
  await submit(page, { Brief: brief }, "File the brief");
  await page.getByRole("link", { name: "Read the plan" }).click(SLOW);
  await expect(page.getByText("npm run tests-only").first()).toBeVisible();
  await answer(page, "Sign the plan", {}, "Sign");

  await openTab(page, "Merge");
  await expect(page.getByRole("button", { name: "Approve the merge" })).toBeEnabled(SLOW);
  await page.getByRole("radio", { name: "Diff" }).click();
  await expect(page.getByRole("region", { name: "lib/parse.js" })).toContainText("strictDepth");
  await press(page, "Approve the merge");
  await press(page.getByRole("dialog"), "Approve");
  await expect(page.getByText("Merged into main.")).toBeVisible();
  expect(await git(repo, "show", "main:lib/parse.js")).toBe(after["lib/parse.js"]?.trim());
  expect(model.requests.filter(({ issue, role }) => issue === "strict-depth" && role === "coder")).toHaveLength(2);
});
