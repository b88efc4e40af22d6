import { byRole, submitPlan, writeAndSubmit } from "@/demo/scripted-model/by-role";
import { mcpHandler, say } from "@/e2e/support/mcp-servers";
import { moduleFiles, moduleIssue, NODE_SETTINGS, nodeRepo } from "@/e2e/support/node-project";
import { serveOnLoopback } from "@/e2e/support/receiver";
import { press, row, submit } from "./support/actions";
import { expect, test } from "./support/fixtures";
import { inspect } from "./support/inspect";
import { answer } from "./support/runs";

const SETTINGS = `${NODE_SETTINGS}  - name: token
    run: set -u; echo "token is $TOKEN"
preview: { run: node app.js, port: 3000 }
`;
const APP = `require("node:http").createServer(({ url, headers }, response) => {
  response.setHeader("content-type", "text/html");
  response.end(url === "/" ? '<a href="/next">Next</a>' : "module " + require("./src/a.js") + ", cookies " + headers.cookie);
}).listen(3000);`;

test("an admin sets a secret and an MCP server, checks the project, and clicks through a preview", async ({
  owner,
  visitor,
  model,
}) => {
  const { page, api } = owner;
  const origin = await nodeRepo({ "millwright.yml": SETTINGS, "app.js": APP });
  const { projectId } = await api.projects.add.mutate({ origin, check: true });
  await page.goto(`/projects/${projectId}/settings`);
  await press(page, "Test the saved connection");
  await expect(page.getByText("Fetched main at")).toBeVisible();

  await page.goto(`/briefs/new?project=${projectId}`);
  await expect(page.getByText(/last check failed.*It needs the variable TOKEN/)).toBeVisible();
  await page.getByRole("link", { name: "See the check" }).click();
  await expect(page.getByText("TOKEN: unbound variable")).toBeVisible();
  await inspect(page, "check-failed");
  await page.getByRole("link", { name: "Add the variable" }).click();
  await submit(page.getByRole("dialog"), { Value: "test-only-value" }, "Save");
  await expect(row(page, "TOKEN")).toBeVisible();
  await page.getByRole("link", { name: "Check", exact: true }).click();
  await expect(page.getByText("The check passed.")).toBeVisible();
  await press(page, "Output");
  await expect(page.getByRole("log")).toContainText("token is [redacted]");
  await page.getByRole("link", { name: "Environment" }).click();

  const tracker = await serveOnLoopback(
    mcpHandler({ search: () => say("Nothing."), close_issue: () => say("Closed.") }),
  );
  const dialog = page.getByRole("dialog");
  await press(page, "Add an MCP server");
  await dialog.getByLabel("Address").fill(`${tracker.url}/mcp`);
  for (const name of ["coder", "reviewer"]) await dialog.getByRole("checkbox", { name, exact: true }).click();
  await expect(dialog.getByText("words from the coder can reach the reviewer")).toBeVisible();
  await inspect(page, "mcp-server");
  await submit(dialog, { Name: "tracker", Credential: "key-of-the-tracker" }, "Save");
  await answer(page, "Edit tracker", { "Only these tools": "search" }, "Save");
  await expect(row(page, "tracker")).toContainText("with a credential · only search · for coder, reviewer");
  await press(page, "Test tracker");
  await expect(dialog).toContainText(/agents get 1 tool.*Does search.*close_issue.*Left out/);
  await page.keyboard.press("Escape");
  await answer(page, "Add a documentation host", { Host: "https://docs.example.com/" }, "Save");
  await expect(row(page, "docs.example.com")).toBeVisible();
  await row(page, "docs.example.com").scrollIntoViewIfNeeded();
  await inspect(page, "environment");

  model.play(byRole({ planner: submitPlan([moduleIssue("a")]), coder: writeAndSubmit(moduleFiles("a")) }));
  const { runId } = await api.briefs.file.mutate({ projectId, brief: "Add a.", autoSign: true });
  await page.goto(`/runs/${runId}/merge`);
  await press(page, "Start a preview");
  const opened = page.context().waitForEvent("page");
  await page.getByRole("link", { name: "Open the preview" }).click();
  const preview = await opened;
  await preview.getByRole("link", { name: "Next" }).click();
  await expect(preview.getByText("module a, cookies undefined")).toBeVisible();
  expect((await (await visitor()).goto(preview.url()))?.status()).toBe(401);
  await press(page, "Stop the preview");
  await tracker.close();
});
