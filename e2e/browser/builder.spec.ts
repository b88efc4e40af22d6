import { byRole } from "@/demo/scripted-model/by-role";
import { nodeRepo } from "../support/node-project";
import { BUILDER_STORY } from "../support/scripted-builder";
import { openTerminal } from "../support/terminal";
import { press, submit } from "./support/actions";
import { expect, test } from "./support/fixtures";
import { inspect } from "./support/inspect";

test("an agent is described, approved, run and used, in a conversation that a terminal carries on", async ({
  join,
  model,
  instance,
}) => {
  test.slow();
  const story = byRole(BUILDER_STORY);
  const { page, api } = await join("admin");
  const log = page.getByRole("log");
  // One reply does not end until its start is on the page.
  model.play(async (request) => ({
    ...(await story(request)),
    stall: request.prompt.includes("Saved counter") ? log.getByText("It is ready.").waitFor() : undefined,
  }));
  const card = (name: string) => page.getByRole("region", { name });
  async function send(text: string, answer: string) {
    await submit(page, { Message: text }, "Send");
    await expect(log).toContainText(answer, { timeout: 30_000 });
  }

  await page.goto("/builder");
  await send("/help", "/provider");
  await send("I want an agent that counts words", "Create the agent counter");
  await expect(log.getByRole("insertion")).toContainText("Count with wc.");
  await press(card("Create the agent counter"), "Approve");
  await expect(log).toContainText("<img src=x", { timeout: 30_000 });
  await expect(log.locator("img")).toHaveCount(0);

  await send("Make it shorter", "Change counter");
  await expect(log.getByRole("deletion")).toContainText("Count with wc.");
  await press(card("Change counter"), "Decline");
  await send("Try it", "Run counter, version 1");
  await page.reload();
  await expect(card("Change counter")).toContainText("Declined");
  await inspect(page, "builder");
  await press(card("Run counter"), "Approve");
  await expect(log).toContainText(/I counted 3 words\..*It works\./, { timeout: 60_000 });
  await inspect(page, "builder-run");

  await send("/lang German", "answers in German");
  await submit(page, { Message: "/clear" }, "Send");
  await expect(log).toHaveText("");
  const { token } = await api.account.createToken.mutate({ name: "terminal", days: 1 });
  const env = { MILLWRIGHT_URL: instance.url, MILLWRIGHT_TOKEN: token };
  const terminal = await openTerminal(["chat", "--resume"], { home: instance.home, env });
  try {
    await terminal.see("It works.\n\n> ");
    terminal.type("Hello\r");
    await terminal.see("Guten Tag.\n\n> ");
    terminal.type("\x03");
    expect(await terminal.exitCode).toBe(130);
  } finally {
    await terminal.close();
  }
  await expect(log).toHaveText("HellobuilderGuten Tag.");
  await send("/reset", "starts afresh");
  await press(page, "New conversation");
  await page.getByRole("link", { name: "I want an agent that counts words" }).click();
  await expect(log).toContainText("It works.");

  await page.goto("/audit");
  await expect(page.getByText("approved a run of the agent counter, version 1")).toBeVisible();

  const { projectId } = await api.projects.add.mutate({ origin: await nodeRepo() });
  await page.goto(`/projects/${projectId}/agents`);
  await page.getByLabel("Coder", { exact: true }).selectOption("counter");
  await expect(page.getByLabel("Coder", { exact: true })).toHaveValue("counter");
  const { runId } = await api.briefs.file.mutate({ projectId, brief: "Add a module", autoSign: true });
  await page.goto(`/runs/${runId}`);
  await expect(page.getByText("Ready", { exact: true }).first()).toBeVisible({ timeout: 90_000 });
  expect(model.requests.findLast(({ role }) => role === "coder")?.system).toBe("Count with wc.");
});
