import type { Route } from "@playwright/test";
import { BRIEF, demoScript } from "@/demo/demo-script";
import { makeSample } from "@/demo/make-sample";
import { git, tempDir } from "@/e2e/support/git-fixture";
import { serveOnLoopback } from "@/e2e/support/receiver";
import { press, submit } from "./support/actions";
import { expect, test } from "./support/fixtures";
import { inspect } from "./support/inspect";
import { answer, openTab } from "./support/runs";

const WHOLE_RUN = { timeout: 150_000 };

test("a member's brief is planned, built, waived and merged by two maintainers", async ({ owner, join, model }) => {
  test.slow();
  model.play(demoScript);
  const origin = await makeSample(tempDir());
  const { projectId } = await owner.api.projects.add.mutate({ origin });
  await owner.api.projects.update.mutate({ projectId, settings: { secondApprover: true } });
  const [{ page: member }, maya] = await Promise.all([join("member"), join("maintainer")]);
  const { page } = maya;

  await test.step("the brief comes from a file and a URL, and survives a reload", async () => {
    await member.goto(`/briefs/new?project=${projectId}`);
    await press(member, "File the brief");
    await expect(member.getByText("The brief is empty")).toBeVisible();
    const buffer = Buffer.from(`\uFEFF${BRIEF.replaceAll("\n", "\r\n")}`);
    await member.locator("input[type=file]").setInputFiles({ name: "brief.md", mimeType: "text/markdown", buffer });
    await expect(member.getByLabel("Brief", { exact: true })).toHaveValue(BRIEF);
    await member.reload();
    await member.getByRole("radio", { name: "Preview" }).click();
    await expect(member.getByRole("heading", { name: "Discounts, tax" })).toBeVisible();
    await inspect(member, "brief");
    await press(member, "File the brief");
    await member.getByRole("link", { name: "Read the plan" }).click(WHOLE_RUN);

    const site = await serveOnLoopback((_, response) => response.end("# From elsewhere"));
    await owner.page.goto("/briefs/new");
    await answer(owner.page, "URL", { Address: site.url }, "Fetch");
    await expect(owner.page.getByLabel("Brief", { exact: true })).toHaveValue("# From elsewhere");
    site.close();
  });
  const path = new URL(member.url()).pathname.replace("/plan", "");

  await test.step("of two edits at once, the second is refused and keeps its text", async () => {
    await expect(member.getByText("Ready to sign")).toBeVisible();
    await expect(member.getByRole("button", { name: /Sign the plan|Edit tax/ })).toHaveCount(0);
    await Promise.all([page, owner.page].map((each) => each.goto(`${path}/plan`)));
    await submit(page, { "Message to the planner": "Is six too many?" }, "Send");
    await expect(member.getByText("proposed version 2")).toBeVisible();
    await press(owner.page, "Edit tax");
    await answer(page, "Edit tax", { Title: "Sales tax by rate" }, "Save as a new version");
    await submit(owner.page.getByRole("dialog"), { Title: "VAT" }, "Save as a new version");
    await expect(owner.page.getByText("The plan is now at version 3")).toBeVisible();
    await expect(owner.page.getByLabel("Title")).toHaveValue("VAT");
    await inspect(page, "plan");
    await member.getByRole("radio", { name: "Changes" }).click();
    await expect(member.getByRole("insertion")).toHaveText("+title: Sales tax by rate");
  });

  await test.step("the plan is assigned, and signed in the inbox from the keyboard", async () => {
    await page.goto(`/?project=${projectId}&for=me`);
    await expect(page.getByText("Nothing is assigned to you")).toBeVisible();
    await member.goto(`/?project=${projectId}`);
    await expect(member.getByText("It takes a maintainer")).toBeVisible();
    await member.getByLabel("Assignee").selectOption(maya.id);
    await expect(page.getByRole("button", { name: "Sign the plan", exact: true })).toBeVisible();
    await inspect(page, "inbox");
    await page.keyboard.press("s");
    await page.getByRole("dialog").getByRole("button", { name: "Sign", exact: true }).press("Enter");
    await expect(member.getByText("Nothing needs a person")).toBeVisible();
  });

  await test.step("the bounced attempt stays in the issue's history", async () => {
    await member.goto(path);
    await expect(member.getByText("Waive or send back 1 finding")).toBeVisible(WHOLE_RUN);
    await inspect(member, "run");
    await openTab(member, "Issues");
    await member.getByLabel("Search issues").fill("sales");
    await expect(member).toHaveURL(/q=sales/);
    await expect(member.getByRole("region", { name: "Merged" }).getByRole("link")).toHaveCount(1);
    await member.getByRole("link", { name: "Sales tax" }).click();
    await member.getByRole("button", { name: "Attempt 1" }).click();
    await expect(member.getByRole("log")).toContainText("taxRate: undefined");
    await submit(member, { "Add a comment": "Good catch." }, "Comment");
    await expect(member.getByRole("listitem").filter({ hasText: "Good catch." })).toBeVisible();
    await inspect(member, "issue");

    // The shortcut is pressed again while the first request is held back, and must not send a second one.
    const held: Route[] = [];
    await member.route(/issues\.comment/, (route) => void held.push(route));
    await member.getByLabel("Add a comment").fill("Said once.");
    await member.keyboard.press("Control+Enter");
    await expect(member.getByRole("button", { name: "Comment", exact: true })).toBeDisabled();
    await member.keyboard.press("Control+Enter");
    await expect.poll(() => held.length).toBeGreaterThan(0);
    await held[0]?.continue();
    await expect(member.getByRole("listitem").filter({ hasText: "Said once." })).toBeVisible();
    expect(held).toHaveLength(1);
  });

  await test.step("a waiver can be revoked, and a comment on a line reaches its coder", async () => {
    await page.goto(`/?project=${projectId}`);
    await answer(page, "Waive", { Reason: "Our labels are short." }, "Waive");
    await page.goto(`${path}/merge`);
    await expect(page.getByRole("button", { name: "Approve the merge" })).toBeVisible();
    await expect(page.getByRole("article", { name: "Finding F1" })).toContainText("Refuted");
    await inspect(page, "merge");
    const report = await (await page.request.get(`/api${path}/evidence`)).text();
    expect(report).toMatch(/waived by Maya Chen on `\w{7}`: Our labels are short/);
    await press(page, "Revoke");
    await expect(page.getByText("Only 1 S3 finding left")).toBeVisible();

    await page.getByRole("radio", { name: "Diff" }).click();
    await expect(page.getByRole("region", { name: "src/print.js" }).getByRole("article")).toContainText(
      "A label longer",
    );
    await answer(page, "Comment on line 6 of src/print.js", { Comment: "Cut long labels." }, "Add the comment");
    await inspect(page, "diff");
    await answer(page, "Request changes (1 comment)", {}, "Send to a coder");
    await expect(page.getByText("label.slice(0, 27)")).toBeVisible(WHOLE_RUN);
    expect(model.requests.findLast(({ role }) => role === "coder")?.prompt).toContain(
      "src/print.js:6: Cut long labels.",
    );
    // The finding's code is gone, so nobody is asked to waive it.
    await expect(page.getByRole("button", { name: "Approve the merge" })).toBeVisible(WHOLE_RUN);
  });

  await test.step("two people approve at once, and the tested commit becomes main", async () => {
    await owner.page.goto(`/?project=${projectId}`);
    await Promise.all([page, owner.page].map((each) => answer(each, "Approve the merge", {}, "Approve")));
    await expect(page.getByText("Merged into main.")).toBeVisible();
    expect(await git(origin, "show", "main:src/print.js")).toContain("label.slice(0, 27)");
    await member.goto(`/runs?project=${projectId}&status=merged`);
    await expect(member.getByRole("list", { name: "Runs" })).toContainText("6/6");
    await inspect(member, "runs");
    await member.goto(`/issues?project=${projectId}`);
    await expect(member.getByRole("region", { name: "Merged" }).getByRole("link")).toHaveCount(6);
    await inspect(member, "issues");
    await member.keyboard.press("v");
    await expect(member.getByRole("list", { name: "Issues" }).getByRole("link")).toHaveCount(6);
  });
});
