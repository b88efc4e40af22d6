import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test, vi } from "vitest";
import { tempDir } from "@/e2e/support/git-fixture";
import { makeProject } from "@/e2e/support/sandbox-fixture";
import { storeFolder } from "./store/folders";
import { tryLock } from "./store/lock";
import { OWNER } from "./store/owner";
import { sweepSandboxes } from "./sweep";

beforeEach(() => void vi.stubEnv("MILLWRIGHT_HOME", tempDir()));

test("drops the least recently used layers, and never one in use", async () => {
  const settings = { setup: "head -c 1000000 /dev/urandom >blob" };
  const projects = await Promise.all([1, 2, 3].map(() => makeProject({ a: "" }, settings)));
  const visit = async (project) => {
    const workspace = await project.open({ sharedCommit: undefined });
    return { workspace, blob: await workspace.out("cksum blob") };
  };
  const [held, old, recent] = [await visit(projects[0]), await visit(projects[1]), await visit(projects[2])];
  await old.workspace.close();
  await recent.workspace.close();
  await vi.waitUntil(() => readdirSync(storeFolder("live")).length === 1, 30_000);

  vi.stubEnv("MILLWRIGHT_CACHE_MB", "1.5");
  expect(await sweepSandboxes()).toEqual({ workspaces: 0, layers: 1 });
  expect(await held.workspace.out("cksum blob")).toBe(held.blob);
  expect((await visit(projects[2])).blob).toBe(recent.blob);
  expect((await visit(projects[1])).blob).not.toBe(old.blob);
});

test("a lock has one holder, and a dead holder's is taken over", () => {
  const unlock = tryLock("layer");
  expect(tryLock("layer")).toBeNull();
  unlock();

  // This process's id, with another start time: an earlier process that had it.
  mkdirSync(join(storeFolder("locks"), "layer"));
  writeFileSync(join(storeFolder("locks"), "layer", `${OWNER}0`), "");
  expect(tryLock("layer")).not.toBeNull();
});
