import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { startProxy } from "@/e2e/support/forge/start-proxy";
import { branch, draft, useForge } from "@/e2e/support/forge/use-forge";
import { tempDir } from "@/e2e/support/git-fixture";
import { startGitea } from "@/e2e/support/gitea";
import { readWebhook } from "@/server/core/forge/read-webhook";
import { probeOrigin } from "@/workers/git/connect-remote";
import { openRepository } from "@/workers/git/open-repository";
import { EMPTY_TREE } from "@/workers/git/repository";
import { openForge } from "./forge";

const start = useForge(startGitea);
afterEach(() => vi.unstubAllEnvs());

test("git reads, publishes and merges over http with a token", async () => {
  vi.stubEnv("MILLWRIGHT_HOME", tempDir());
  vi.stubEnv("HOME", tempDir());
  const { as, forge, settings, tip, merged } = await start({
    private: true,
    auto_init: false,
    default_branch: "trunk",
  });
  const options = { origin: settings.origin, credentials: forge.gitCredentials };
  await expect(probeOrigin({ origin: settings.origin })).rejects.toThrow(/refused the credentials/);
  await expect(probeOrigin({ ...options, credentials: { token: "wrong" } })).rejects.toThrow(/refused the credentials/);
  await expect(probeOrigin({ ...options, origin: settings.origin.replace("repo", "none") })).rejects.toThrow(
    /no git repository/,
  );
  expect(await probeOrigin(options)).toEqual({ defaultBranch: "trunk", empty: true });

  const repository = await openRepository(options);
  const make = (message, ...parents) => repository.commit({ tree: EMPTY_TREE, parents, message, at: 0 });
  const baseCommit = await make("Start");
  expect(await repository.advanceDefault({ commit: baseCommit, branch: "trunk" })).toEqual({ outcome: "merged" });
  const commit = await make("Work", baseCommit);
  for (const each of [commit, commit, baseCommit]) await repository.publish({ commit: each, branch });
  await expect(repository.publish({ commit: await make("Rival", baseCommit), branch })).rejects.toThrow(/never forces/);

  await expect.poll(() => tip(branch).catch(() => null), { timeout: 30_000 }).toBe(commit);
  await as("bot", "POST ~/branch_protections", { rule_name: "trunk" });
  expect(await repository.advanceDefault({ commit, branch: "trunk" })).toMatchObject({
    outcome: "manual",
    reason: expect.stringMatching(/protected branch/),
  });
  const { number: closes } = await as("ada", "POST ~/issues", { title: "Wanted" });
  const { number: other } = await as("ada", "POST ~/issues", { title: "Other" });
  const { number } = await forge.pulls.ensure({ ...draft, base: "trunk", body: `Fixes #${other}`, closes });
  await merged({ number, commit, baseCommit });
  expect([(await forge.issues.read(closes)).open, (await forge.issues.read(other)).open]).toEqual([false, true]);
  expect(await repository.isAncestor(commit, (await repository.fetch()).commit)).toBe(true);
});

test("git reads over ssh with a deploy key", async () => {
  vi.stubEnv("MILLWRIGHT_HOME", join(tempDir(), "a home"));
  const { as, settings, tip, server } = await start({ private: true });
  const file = join(tempDir(), "key");
  execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", file]);
  const credentials = { sshKey: readFileSync(file, "utf8").trim().replaceAll("\n", "\r\n") };
  const options = { origin: settings.origin.replace(server.url, server.sshUrl), credentials };
  await expect(probeOrigin(options)).rejects.toThrow(/refused the credentials/);
  await as("bot", "POST ~/keys", { title: "key", key: readFileSync(`${file}.pub`, "utf8") });
  expect(await (await openRepository(options)).fetch()).toEqual({ branch: "main", commit: await tip("main") });
});

test("a failed Actions job comes with its log", async () => {
  const { as, forge, commitOn, server } = await start();
  const workflow = "on: push\njobs:\n  unit:\n    runs-on: any\n    steps:\n      - run: npm test\n";
  const commit = await commitOn("main", ".gitea/workflows/ci.yml", workflow);
  const { token } = await as("bot", "POST ~/actions/runners/registration-token");
  const headers = { "content-type": "application/json" };
  const asRunner = async (method, body) => {
    const url = `${server.url}/api/actions/runner.v1.RunnerService/${method}`;
    return (await fetch(url, { method: "POST", headers, body: JSON.stringify(body) })).json();
  };
  const { runner } = await asRunner("Register", { name: "runner", token, labels: ["any"] });
  Object.assign(headers, { "x-runner-uuid": runner.uuid, "x-runner-token": runner.token });
  const { id } = await vi.waitUntil(async () => (await asRunner("FetchTask", {})).task, { timeout: 30_000 });
  await asRunner("UpdateLog", { taskId: id, rows: [{ time: new Date(), content: "not ok 3" }], noMore: true });
  await asRunner("UpdateTask", { state: { id, result: "RESULT_FAILURE", stoppedAt: new Date() } });
  expect(await forge.pulls.readChecks(commit)).toMatchObject([
    { state: "failed", log: expect.stringContaining("not ok 3") },
  ]);
});

test("a real webhook is verified and read", async () => {
  const { as, forge } = await start();
  const receiver = await startProxy(async () => new Response());
  onTestFinished(receiver.stop);
  const config = { url: receiver.url, content_type: "json", secret: "secret" };
  await forge.issues.ensureLabels();
  const { number } = await as("eve", "POST ~/issues", { title: "Wanted", body: "Text" });
  await as("bot", "POST ~/hooks", { type: "gitea", active: true, events: ["issue_label"], config });
  await as("ada", `POST ~/issues/${number}/labels`, { labels: ["factory"] });
  const { body, headers } = await vi.waitUntil(() => receiver.calls[0], { timeout: 30_000 });
  const { event } = readWebhook({
    body: Buffer.from(body),
    signature: headers["x-hub-signature-256"],
    secret: "secret",
  });
  expect(event).toEqual({ kind: "changed" });
});

test("says so when the token may not ask who can write", async () => {
  const { settings, server } = await start();
  await expect(openForge({ ...settings, token: server.tokens.ada }).dialect.canWrite("eve")).rejects.toThrow(
    /an administrator of/,
  );
});
