import { byRole, call, submitPlan, writeAndSubmit } from "@/demo/scripted-model/by-role";
import { agentText } from "../support/agent-text";
import { moduleFiles, moduleIssue, nodeRepo } from "../support/node-project";
import { press, row, submit } from "./support/actions";
import { expect, test } from "./support/fixtures";
import { inspect } from "./support/inspect";

test("an agent is written, rolled back and used; its mistake becomes a lesson; its versions are compared", async ({
  owner: { page, api },
  model,
}) => {
  test.slow();
  const lesson = {
    text: "Change a file first.",
    category: "economy",
    roles: ["coder"],
    paths: ["src/a.js"],
    evidence: ["F1"],
  };
  const article = { slug: "overview", kind: "context", title: "What this is", text: "Small modules.", paths: ["."] };
  model.play(
    byRole({
      planner: submitPlan([moduleIssue("a", { ahead: { researcher: "How are modules named?" } })]),
      researcher: call("submit_notes", { notes: "By their file." }),
      coder: ({ system, attempt }) => writeAndSubmit(system === "Be idle." && attempt === 1 ? {} : moduleFiles("a")),
      scribe: ({ tools }) =>
        tools.includes("submit_articles")
          ? call("submit_articles", { articles: [article] })
          : call("submit_lessons", { lessons: [lesson] }),
    }),
  );
  const { projectId } = await api.projects.add.mutate({ origin: await nodeRepo(), name: "Library" });

  await page.goto("/agents");
  const buffer = Buffer.from(agentText("mine", "Be idle."));
  await page.getByLabel("AGENT.md file").setInputFiles({ name: "AGENT.md", mimeType: "text/markdown", buffer });
  await press(page, "Edit");
  await submit(page, { "AGENT.md": agentText("mine", "Be busy.", "maxTurns: 0\n") }, "Save as a new version");
  await expect(page.getByText('"maxTurns" is not valid')).toBeVisible();
  await submit(page, { "AGENT.md": agentText("mine", "Be busy.") }, "Save as a new version");
  await page.getByText("Changes since 1").click();
  await expect(page.getByRole("insertion")).toContainText("Be busy.");
  await inspect(page, "agent");
  await press(row(page, "Version 1"), "Show");
  await press(page, "Roll back to version 1");
  await expect(row(page, "Version 3")).toContainText("restores version 1");
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Export")]);
  expect(Buffer.concat(await (await download.createReadStream()).toArray())).toEqual(buffer);

  await page.goto(`/projects/${projectId}/agents`);
  await page.getByLabel("Coder", { exact: true }).selectOption("mine");
  await expect(page.getByLabel("Coder", { exact: true })).toHaveValue("mine");
  await inspect(page, "project-agents");

  const { runId } = await api.briefs.file.mutate({ projectId, brief: "Add a module", autoSign: true });
  await page.goto(`/runs/${runId}`);
  await expect(page.getByText("Ready", { exact: true }).first()).toBeVisible({ timeout: 90_000 });
  await page.goto(`/runs/${runId}/issues/a`);
  await expect(page.getByRole("link", { name: "mine version 3" })).toBeVisible();
  await press(page, "The researcher's notes");
  await expect(page.getByText("By their file.")).toBeVisible();
  await press(page, "Run actions");
  await page.getByRole("menuitem", { name: "Distil lessons now" }).click();

  await page.goto(`/lessons?project=${projectId}`);
  await press(page, "Edit");
  await submit(page.getByRole("dialog"), { Lesson: "Do the work first." }, "Save");
  await press(page, "Evidence: 1 mistake");
  await expect(page.getByRole("link", { name: "Finding F1 of a" })).toBeVisible();
  await inspect(page, "lessons");
  await page.goto(`/?project=${projectId}`);
  await press(page, "1 proposed lesson");
  await press(page, "Approve");
  await expect(page.getByText("1 proposed lesson")).toBeHidden();

  await page.goto(`/projects/${projectId}/articles?article=overview`);
  await press(page, "Edit");
  await submit(page.getByRole("dialog"), { Text: "Tiny modules." }, "Save");
  await expect(page.getByRole("dialog")).toBeHidden();
  await inspect(page, "articles");

  await page.goto("/compare");
  await page.getByLabel("Project").selectOption(projectId);
  await page.getByLabel("Add a module").check();
  await submit(page, { Variants: "current\nmine@2" }, "Compare");
  const variants = page.getByRole("table", { name: "Variants" }).getByRole("row");
  await expect(variants).toContainText(["Variant", /current1 of 11 of 12/, /mine@21 of 11 of 11/], { timeout: 90_000 });
  await inspect(page, "comparison");
  expect(model.requests.findLast(({ role }) => role === "coder")?.messages[0]?.text).toMatch(
    /Do the work first[\s\S]*Tiny modules/,
  );

  await page.goto(`/analytics?project=${projectId}`);
  await expect(page.getByText("Same-mistake rate: 0%")).toBeVisible();
  await inspect(page, "learning");
});
