import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { attachFiles } from "@/cli/runs/attach-files";
import { call, steps, submitPlan, writeAndSubmit } from "@/demo/scripted-model/by-role";
import { attachmentsIn } from "@/server/core/attachments/attachment";
import { pool } from "@/server/platform/db/pool";
import { homeDir } from "@/server/platform/paths";
import { applyRetention } from "@/server/storage/apply-retention";
import { dropStaleRows } from "@/server/storage/drop-stale-rows";
import { api, useFactory } from "../support/factory";
import { untilRun } from "../support/forge-projects";
import { git, makeRepo, tempDir, writeFiles } from "../support/git-fixture";
import { runCli } from "../support/instance";
import { moduleFiles, moduleIssue, nodeRepo } from "../support/node-project";
import { addPerson } from "../support/people";
import { sampleImage } from "../support/sample-image";

const factory = useFactory();
const [mock, later] = await Promise.all([sampleImage("teal"), sampleImage("red")]);
const add = (to, name, bytes) => api.attachments.add({ ...to, name, base64: Buffer.from(bytes).toString("base64") });
const idOf = ({ path }) => attachmentsIn(path)[0].id;
const textOf = async (file) => atob((await api.attachments.read({ id: idOf(file) })).base64);
const cli = (args, input) =>
  runCli(args, { input, home: homeDir(), env: { DATABASE_URL: process.env.DATABASE_URL, ...factory.model().env() } });
const newProject = async () => (await api.projects.add({ origin: await nodeRepo(), forRun: true })).projectId;
const readLinked = ({ prompt }) => ({
  calls: attachmentsIn(prompt).map(({ path }) => ({ tool: "read", input: { path } })),
});

test("every role opens what a brief's file links to, and what comes in the middle of an attempt", async () => {
  const [repo, folder] = [await nodeRepo(), tempDir()];
  await writeFiles(folder, {
    "brief.md": "Add a, as in ![the mock](img/a%20b.png).",
    "img/a b.png": mock,
    "a.csv": "1,2",
  });
  const first = factory.model().requests.length;
  const findings = [{ severity: "S2", summary: "It is not teal.", file: "src/a.js" }];
  factory.play({
    planner: steps(readLinked, submitPlan([moduleIssue("a")])),
    coder: steps(readLinked, async ({ prompt }) => {
      if (prompt.includes("A message from")) return writeAndSubmit(moduleFiles("a"));
      const [{ id: runId }] = (await pool().query(`SELECT id FROM "Run" WHERE "endedAt" IS NULL`)).rows;
      await api.issues.message({
        runId,
        issue: "a",
        text: `Like ${(await add({ runId }, "red.png", later)).markdown}`,
      });
      return call("glob", { pattern: "*" });
    }),
    reviewer: steps(readLinked, call("submit_review", { findings })),
    verifier: steps(readLinked, call("submit_verdict", { confirmed: false, evidence: "It is teal." })),
  });
  const brief = ["--brief", join(folder, "brief.md"), "--attach", join(folder, "a.csv")];
  const { stdout, stderr } = await cli(["run", "--repo", repo, ...brief, "--yes", "--json"]);
  expect(stdout, stderr).toContain('"status":"ready"');
  const { runId, branch } = JSON.parse(stdout);
  const last = (role) =>
    factory
      .model()
      .requests.slice(first)
      .findLast((each) => each.role === role);
  const seen = (role) => last(role).images.map(({ bytes }) => bytes);
  expect(["planner", "coder", "reviewer", "verifier"].map(seen)).toEqual([[mock], ...Array(3).fill([mock, later])]);
  expect(last("verifier").results.map(({ text }) => text)).toContain("1,2");
  expect(last("planner").prompt).toMatch(/<attachments>.*\/a-b\.png \(\d+ bytes\)\n.*\/a\.csv \(3 bytes\)/s);
  expect(await git(repo, "diff", "--name-only", "main", branch)).toBe("src/a.js\ntest/a.test.js");

  // Retention takes an ended run's files, but not one that something else still links to.
  const run = await untilRun(runId);
  const [kept, gone] = attachmentsIn(run.brief);
  await api.recurring.add({
    projectId: run.projectId,
    brief: `Check ${kept.path}`,
    schedule: "0 3 1 1 *",
    timeZone: "UTC",
  });
  await api.storage.saveRetention({ attachments: 1 });
  const inTwoDays = { now: Date.now() + 2 * 86_400_000 };
  expect((await applyRetention(inTwoDays)).attachments).toBe(0);
  await api.runs.cancel({ runId });
  await expect.poll(async () => (await applyRetention(inTwoDays)).attachments).toBe(2);
  await expect(textOf(gone)).rejects.toThrow(/expired/);

  const unsent = await add({ runId }, "unsent.txt", "Never sent.");
  await dropStaleRows();
  expect(await textOf(unsent)).toBe("Never sent.");
  await pool().query(`UPDATE "Attachment" SET "addedAt" = now() - interval '31 days'`);
  await dropStaleRows();
  expect((await pool().query(`SELECT id FROM "Attachment"`)).rows).toEqual([{ id: kept.id }]);
});

test("an attended agent in a terminal gets an image as a file", async () => {
  await api.harnesses.save({ role: "planner", harness: { kind: "attended" } });
  onTestFinished(() => api.harnesses.save({ role: "planner", harness: null }));
  const { runId } = await factory.start({ repo: await nodeRepo({ "logo.png": mock }), roles: {} });
  const { work } = JSON.parse((await cli(["work", "next", "--run", runId, "--json"])).stdout);
  const { stdout } = await cli(["work", "call", work.id, "read", '{"path": "logo.png"}']);
  expect(readFileSync(/own machine: (.*\.png)$/m.exec(stdout)[1])).toEqual(mock);
  const script = `cat <<'END'\n"quoted" \\ $text\nEND\n`;
  expect((await cli(["work", "call", work.id, "bash", "--text", "command"], script)).stdout).toBe('"quoted" \\ $text');
});

test("a file is stored once, within limits and without secrets, for those who see its project", async () => {
  const [projectId, other] = await Promise.all([newProject(), newProject()]);
  const { api: outsider } = await addPerson({ role: "member", projectIds: [other] });
  const log = await add({ projectId }, "a.log", `key ${factory.model().apiKey}, word hunter2-very-secret`);
  expect(await textOf(log)).toBe("key [redacted], word hunter2-very-secret");
  await api.storage.purge({ secret: "hunter2-very-secret" });
  const { rows } = await pool().query(`SELECT bytes FROM "Attachment" WHERE id = $1`, [idOf(log)]);
  expect(String(rows[0].bytes)).toMatch(/^key \[redacted\], word \[\w+\]$/);

  await expect(outsider.attachments.read({ id: idOf(log) })).rejects.toThrow(/no such attachment/);
  await expect(outsider.briefs.file({ projectId: other, brief: log.markdown })).rejects.toThrow(/a.log is not stored/);
  // A brief may be drafted for one project and filed for another.
  await api.runs.cancel(await api.briefs.file({ projectId: other, brief: log.markdown }));
  expect(await outsider.attachments.read({ id: idOf(log) })).toEqual({ base64: rows[0].bytes.toString("base64") });

  const copies = await Promise.all(Array.from({ length: 21 }, (_, index) => add({ projectId }, `${index}.png`, later)));
  expect(new Set(copies.map(idOf)).size).toBe(1);
  const brief = copies.map(({ markdown }) => markdown).join("\n");
  await expect(api.briefs.file({ projectId, brief })).rejects.toThrow(/can carry 20 files, and this has 21/);
  await expect(add({ projectId }, "big.zip", Buffer.alloc(10 * 1024 * 1024 + 1))).rejects.toThrow(
    /big.zip is over 10 MB/,
  );
  await expect(api.attachments.add({ projectId, name: "a", base64: "data:text/plain;base64,YQ==" })).rejects.toThrow(
    /base64/,
  );
});

test("a link pulls in only what its writer is sure to have meant", async () => {
  const outside = tempDir();
  await writeFiles(outside, { "private.txt": "x", "private.png": mock });
  const repo = await makeRepo({ ".gitignore": "local.*\n", "docs/tracked.md": "x", "img/up.png": mock });
  const files = {
    "docs/data.csv": "1",
    "docs/local.png": later,
    "docs/local.json": "{}",
    "docs/.env": "A=1",
    "docs/key.txt": `ghp_${"aB3dE6gH9".repeat(4)}`,
    "docs/alias.txt": { symlink: join(outside, "private.txt") },
    "notes.txt": "x",
  };
  await writeFiles(repo, files);
  const sent = [];
  const client = {
    projects: { get: { query: async () => ({ origin: repo }) } },
    attachments: { add: { mutate: async ({ name }) => sent.push(name) && { path: "SENT", markdown: "NAMED" } } },
  };
  const warn = vi.spyOn(console, "error").mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  const taken = ["data.csv", "local.png", "../img/up.png"];
  const left = [
    "tracked.md",
    "local.json",
    ".env",
    "key.txt",
    "alias.txt",
    "../notes.txt",
    join(outside, "private.png"),
    "gone.png",
  ];
  const linking = (paths) => paths.map((path) => `![](${path})`).join(" ");
  const given = { text: linking([...taken, ...left]), folder: join(repo, "docs") };
  expect(await attachFiles(client, { projectId: "p" }, given)).toBe(linking([...taken.map(() => "SENT"), ...left]));
  expect(sent.splice(0)).toEqual(["data.csv", "local.png", "up.png"]);
  expect(warn.mock.calls.filter(([line]) => line.startsWith("Not attached"))).toHaveLength(left.length);

  const fromTheWeb = { ...given, folder: null, attach: [join(repo, "docs/.env")] };
  expect(await attachFiles(client, { projectId: "p" }, fromTheWeb)).toBe(`${given.text}\n\nNAMED`);
  expect(sent).toEqual([".env"]);
});
