import type { Locator } from "@playwright/test";
import { byIssue, byRole, call, submitPlan, writeAndSubmit } from "@/demo/scripted-model/by-role";
import { moduleFiles, moduleIssue, nodeRepo } from "@/e2e/support/node-project";
import { sampleImage } from "@/e2e/support/sample-image";
import { askUntil } from "@/e2e/support/scripted-parts";
import { press, submit } from "./support/actions";
import { expect, test } from "./support/fixtures";
import { inspect } from "./support/inspect";
import { answer } from "./support/runs";

/** Pastes or drops a file, and waits until the field links to it. */
async function give(field: Locator, how: "paste" | "drop", name: string, bytes: Buffer): Promise<void> {
  await field.evaluate(
    (area, given) => {
      const data = new DataTransfer();
      data.items.add(new File([new Uint8Array(given.bytes)], given.name));
      const init = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
      area.dispatchEvent(new (given.how === "paste" ? ClipboardEvent : DragEvent)(given.how, init));
    },
    { how, name, bytes: [...bytes] },
  );
  await expect(field).toHaveValue(new RegExp(`/${name}\\)`));
}

test("a person answers agents, asks for a change and drops it, waives in approving, and follows up", async ({
  owner,
  model,
}) => {
  const { page } = owner;
  const plan = submitPlan([moduleIssue("a"), moduleIssue("b")]);
  const choices = ["Pounds", "Francs, rounded to five centimes as the tills in the Swiss shops already do"];
  const findings = [{ severity: "S3", summary: "The name is terse.", file: "src/a.js" }];
  model.play(
    byRole({
      planner: askUntil("Just two", { question: "How many?" }, plan),
      coder: byIssue({
        a: askUntil("Francs", { question: "Which currency?", choices }, writeAndSubmit(moduleFiles("a"))),
        b: writeAndSubmit(moduleFiles("b")),
        "change-1": call("give_up", { reason: "There is no logo." }),
      }),
      reviewer: ({ issue }) => call("submit_review", { findings: issue === "a" ? findings : [] }),
    }),
  );
  const { projectId } = await owner.api.projects.add.mutate({ origin: await nodeRepo() });
  const inbox = `/?project=${projectId}`;
  const mock = { name: "mock.png", mimeType: "image/png", buffer: await sampleImage("teal") };

  await test.step("a brief takes a Markdown file with its image, and a dropped SVG that can only be downloaded", async () => {
    await page.goto(`/briefs/new?project=${projectId}`);
    const brief = {
      name: "a.md",
      mimeType: "text/markdown",
      buffer: Buffer.from("Add modules\n\n![The mock](img/mock.png)"),
    };
    await page.locator("input[type=file]").setInputFiles([brief, mock]);
    const editor = page.getByLabel("Brief", { exact: true });
    await expect(editor).toHaveValue(/^Add modules\n\n!\[The mock\]\(\/tmp\/attachments\/\w+\/mock.png\)\n$/);
    await give(editor, "drop", "logo.svg", Buffer.from("<svg><script>alert(1)</script></svg>"));
    await page.getByRole("radio", { name: "Preview" }).click();
    await expect(page.getByRole("img", { name: "The mock" })).toHaveJSProperty("naturalWidth", 320);
    const svg = await page.request.get(String(await page.getByRole("link", { name: "logo.svg" }).getAttribute("href")));
    expect(svg.headers()).toMatchObject({
      "content-type": "application/octet-stream",
      "content-disposition": 'attachment; filename="logo.svg"',
      "content-security-policy": expect.stringContaining("sandbox"),
    });
    await inspect(page, "brief-attachments");
    await press(page, "File the brief");
    await page.waitForURL("/runs/*");
  });
  const path = new URL(page.url()).pathname;

  await page.goto(inbox);
  await expect(page.getByRole("article", { name: "The planner has a question" })).toContainText("How many?");
  await submit(page, { "Your answer": "Just two" }, "Answer");
  await answer(page, "Sign the plan", {}, "Sign");
  await expect(page.getByRole("button", { name: "Pounds", exact: true })).toBeVisible();
  await expect(page.getByRole("button", { name: "Plan it anyway" })).toHaveCount(0);
  await page.goto(`${path}/issues/a`);
  await expect(page.getByText("Which currency?")).toBeVisible();
  await inspect(page, "issue-question");
  await page.getByRole("button", { name: "Francs" }).click();
  await expect(page.getByRole("region", { name: "The coder's questions" })).toContainText(/currency.*answered.*Francs/);

  await page.goto(`${path}/merge`);
  await expect(page.getByRole("button", { name: "Waive and approve" })).toBeVisible();
  await press(page, "Request changes");
  await page.getByLabel("What should change").fill("Make the logo bigger.");
  await give(page.getByLabel("What should change"), "paste", "image.png", await sampleImage("red"));
  await inspect(page, "comment-attachments");
  await press(page.getByRole("dialog"), "Send to a coder");
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await page.goto(`${path}/issues/change-1`);
  await expect(page.getByText("There is no logo.")).toBeVisible();
  await expect(page.getByRole("button", { name: "Revise the plan" })).toHaveCount(0);
  await expect(page.getByRole("img", { name: "image.png" }).first()).toHaveJSProperty("naturalWidth", 320);
  await press(page, "Drop issue");
  await expect(page.getByRole("dialog")).toContainText("The rest of the run ships without change-1.");
  await submit(page.getByRole("dialog"), { Reason: "Wrong project." }, "Drop");
  await expect(page.getByText(/dropped this issue/)).toBeVisible();
  await expect(page.getByRole("region", { name: "Amendments" })).toContainText(/requested a change Dropped.*logo/);

  await page.goto(inbox);
  await press(page, "Waive and approve");
  await expect(page.getByRole("list", { name: "Findings to waive" })).toHaveText("F1 The name is terse.");
  await inspect(page, "waive-and-approve");
  await submit(page.getByRole("dialog"), { Reason: "It is the house style." }, "Approve");
  await expect(page.getByText("Nothing needs a person")).toBeVisible();
  await page.goto(path);
  await answer(page, "Follow up", { "What should come next": "Now add c" }, "File the brief");
  await expect(page.getByRole("heading", { name: "Now add c" })).toBeVisible();
  await expect.poll(() => model.requests.at(-1)?.prompt).toMatch(/Now add c.*Background.*It is the house style/s);
});
