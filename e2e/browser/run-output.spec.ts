import { byRole, call, steps, submitPlan, writeAndSubmit } from "@/demo/scripted-model/by-role";
import { moduleFiles, moduleIssue, NODE_SETTINGS, nodeRepo } from "@/e2e/support/node-project";
import { startReceiver } from "@/e2e/support/receiver";
import { event } from "@/server/core/run/events";
import { closeDatabase } from "@/server/platform/db/close-database";
import { pool } from "@/server/platform/db/pool";
import { putBlob } from "@/server/platform/log/blobs";
import { changeRun } from "@/server/platform/log/change-run";
import { press } from "./support/actions";
import { expect, test } from "./support/fixtures";
import { inspect } from "./support/inspect";
import { answer, fileBrief, openTab } from "./support/runs";

const FLOOD = "yes 'a line that says nothing at all, over and over' | head -c 200000000";

test.afterAll(async () => {
  await closeDatabase();
  delete process.env.DATABASE_URL;
  delete process.env.MILLWRIGHT_HOME;
});

test("whatever agents print stays text, and the tab stays small", async ({ owner, join, visitor, model, instance }) => {
  const elsewhere = await startReceiver();
  const markup = `![pixel](${elsewhere.url}/a) <img src="${elsewhere.url}/b" onerror="document.title='ran'"> <script>document.title='ran'</script> [link](javascript:alert(1))`;
  const gate = `  - name: noisy\n    run: if test -f src/note.md; then ${FLOOD}; printf '\\033[31mred\\033[0m\\n'; cat src/note.md; fi\n`;
  const criteria = ["It fits a phone", "It has a dark theme"];
  model.play(
    byRole({
      planner: submitPlan([moduleIssue("a", { objective: markup, criteria, claims: ["src/note.md"] })], {
        summary: markup,
      }),
      coder: steps(
        { text: markup, ...call("bash", { command: FLOOD }) },
        writeAndSubmit({ ...moduleFiles("a"), "src/note.md": markup }, markup),
      ),
      reviewer: steps(call("browser", { action: "screenshot", url: "index.html", width: 390 }), ({ results }) =>
        call("submit_review", {
          findings: [{ severity: "S4", summary: markup, file: "src/note.md", line: 1 }],
          criteria: [
            { criterion: 1, met: true, evidence: "It fits.", screenshots: results[0]?.text.match(/shot-[\w-]+/g) },
            { criterion: 2, met: true, evidence: "The styles say so.", visual: true },
          ],
        }),
      ),
    }),
  );
  const { page } = await join("viewer");
  const repo = await nodeRepo({ "millwright.yml": NODE_SETTINGS + gate, "index.html": "<h1>Notes</h1><p>None yet." });
  const { runId, path } = await fileBrief(owner, repo, {
    brief: markup,
    title: "Output",
    autoSign: true,
  });
  const devtools = await page.context().newCDPSession(page);
  const expectHarmless = async (): Promise<void> => {
    await expect(page.getByText("<script>document.title='ran'</script>").first()).toBeVisible();
    await expect(page.locator("main :is(img, script, [href^=javascript])")).toHaveCount(0);
    await expect(page).toHaveTitle("Output · Millwright");
    expect((await devtools.send("Runtime.getHeapUsage")).usedSize).toBeLessThan(150e6);
  };

  await page.goto(path);
  await expect(page.getByRole("link", { name: "Read the evidence" })).toBeVisible({ timeout: 100_000 });
  await page.getByRole("button", { name: "Gates" }).last().click();
  await page.getByRole("button", { name: /noisy Passed/ }).click();
  const log = page.getByRole("log");
  await expectHarmless();
  await expect(log.locator(".text-danger")).toHaveText(/red$/);
  expect(await log.getByRole("link").count()).toBeLessThan(100);

  await test.step("a line of a log has a link, and the log a download", async () => {
    await log.hover();
    await page.mouse.wheel(0, -100_000);
    await expect(log.locator(".text-danger")).toHaveCount(0);
    const line = await log.getByRole("link").nth(25).textContent();
    await log.getByRole("link", { name: `Line ${line}` }).click();
    await page.reload();
    await expect(log.locator("[aria-current]")).toContainText(`${line}a line`);
    await expect(log.locator("[aria-current]")).toBeInViewport();
    const href = String(await page.getByRole("link", { name: "Download log" }).getAttribute("href"));
    const download = await page.request.get(href);
    expect([download.headers()["content-type"], await download.text()]).toEqual([
      "text/plain; charset=utf-8",
      expect.stringContaining(markup),
    ]);
    expect((await (await visitor()).request.get(href)).status()).toBe(401);
  });

  await openTab(page, "Plan");
  await expect(page.getByText("Signed", { exact: true })).toBeVisible();
  await expectHarmless();
  for (const rest of ["/merge?show=diff", "/issues/a"]) {
    await page.goto(path + rest);
    await expectHarmless();
  }

  await test.step("the reviewer's screenshot is beside its criterion, and in its conversation", async () => {
    await page.goto(`${path}/merge`);
    const criterion = (text: string) => page.getByRole("listitem").filter({ hasText: text });
    const shot = criterion("It fits a phone").getByRole("img", { name: "Screenshot of index.html at 390×800" });
    await shot.scrollIntoViewIfNeeded();
    await expect(shot).toHaveJSProperty("naturalWidth", 390);
    await expect(criterion("It has a dark theme")).toContainText("Judged without looking");
    await inspect(page, "evidence-screenshots");
    expect((await (await visitor()).request.get(String(await shot.getAttribute("src")))).status()).toBe(401);
    const review = Object.values((await owner.api.views.run.query({ runId })).steps).find(
      ({ kind }) => kind === "review",
    );
    await page.goto(`${path}?step=${review?.id.split(".")[1]}`);
    await page.getByRole("button", { name: /^browser screenshot index.html/ }).click();
    await expect(page.getByRole("img", { name: /^shot-.*index.html/ })).toHaveJSProperty("naturalWidth", 390);
    await inspect(page, "activity-screenshot");
    await page.goto(`${path}/issues/a`);
  });

  // The rest is put straight into the log.
  Object.assign(process.env, { DATABASE_URL: instance.env.DATABASE_URL, MILLWRIGHT_HOME: instance.home });
  await test.step("a gate's screenshot shows, and only an admin can allow a refused host", async () => {
    const [earlier] = (await owner.api.views.issue.query({ runId, issue: "a" })).validations;
    const screenshots = [{ name: "/about", blob: await putBlob(await page.screenshot()) }];
    const validation = { ...earlier, gate: "pages", screenshots };
    await changeRun({
      runId,
      decide: ({ validationCount }) => [
        event("validation.recorded", {
          validation: { ...validation, number: validationCount + 1 },
          issue: "a",
          attempt: 1,
          train: null,
        }),
        event("host.refused", { host: "mirror.example" }),
      ],
    });
    await page.getByRole("button", { name: "pages" }).click();
    await expect(page.getByRole("img", { name: "Screenshot of /about" })).toHaveJSProperty("naturalWidth", 1280);
    await openTab(page, "Activity");
    await expect(page.getByText("mirror.example")).toBeVisible();
    await expect(page.getByRole("button", { name: "Allow" })).toHaveCount(0);
    await owner.page.goto(path);
    await answer(owner.page, "Allow this host", {}, "Allow");
    await expect(page.getByText("mirror.example")).toHaveCount(0);
  });

  await test.step("a conversation of 100,000 turns is read a page at a time", async () => {
    const coder = Object.values((await owner.api.views.run.query({ runId })).steps).find(({ kind }) => kind === "code");
    await page.goto(`${path}?step=${coder?.id.split(".")[1]}`);
    await expectHarmless();
    await pool().query(
      `WITH grown AS (UPDATE "Stream" SET seq = seq + 100000 WHERE id = $1 RETURNING seq), added AS (
         INSERT INTO "Event" (stream, seq, type, version, at, thread, data)
         SELECT $1, seq - 100000 + n, 'turn', 1, $2, 'code:a', json_build_object('thread', 'code:a', 'turn',
           json_build_object('kind', 'reply', 'parts', json_build_array(json_build_object('type', 'text', 'text', 'Turn ' || n))))
         FROM grown, generate_series(1, 100000) n)
       SELECT pg_notify('millwright_log', $1)`,
      [`run:${runId}`, new Date(Number(coder?.startedAt))],
    );
    await expect(log.getByText("Turn 100000")).toBeInViewport();
    await expect(log.getByText(/^Turn /)).toHaveCount(60);
    await press(page, "Show earlier turns");
    await expect(log.getByText(/^Turn /)).toHaveCount(120);
    await press(page, "Latest");
    await expect(log.getByText("Turn 100000")).toBeInViewport();
    expect((await devtools.send("Runtime.getHeapUsage")).usedSize).toBeLessThan(150e6);
  });
  expect(elsewhere.requests).toEqual([]);
  elsewhere.close();
});
