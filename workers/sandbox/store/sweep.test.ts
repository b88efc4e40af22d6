import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { tempDir } from "@/e2e/support/git-fixture";
import { makeProject } from "@/e2e/support/sandbox-fixture";
import { CAN_MOUNT, mountSmallDisk } from "@/e2e/support/small-disk";
import { isDiskFull } from "./disk-room";
import { createLiveFolder, removeFolder, storeFolder } from "./folders";
import { tryLock } from "./lock";
import { OWNER } from "./owner";
import { sweepSandboxes } from "./sweep";
import { useLayer } from "./use-layer";

beforeEach(() => void vi.unstubAllEnvs().stubEnv("MILLWRIGHT_HOME", tempDir()));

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
  expect(readdirSync(storeFolder("layers"))).toHaveLength(3);
  await sweepSandboxes();
  expect(readdirSync(storeFolder("layers"))).toHaveLength(2);
  expect(readdirSync(storeFolder("live"))).toHaveLength(1);
  expect(await held.workspace.out("cksum blob")).toBe(held.blob);
  expect((await visit(projects[2])).blob).toBe(recent.blob);
  expect((await visit(projects[1])).blob).not.toBe(old.blob);
});

test.runIf(CAN_MOUNT)("keeps no layer that was built on a full disk, and drops layers to make room", async () => {
  const disk = await mountSmallDisk(process.env.MILLWRIGHT_HOME, 110);
  onTestFinished(disk.unmount);
  const user = createLiveFolder();
  const layer = (name, build) => useLayer({ name, user, build, signal: undefined });
  await expect(layer("spoilt", () => disk.fill().then(isDiskFull).then(disk.free))).rejects.toThrow(/is full/);
  await layer("sound", async (target) => writeFileSync(join(target, "blob"), Buffer.alloc(8 * 2 ** 20)));
  await removeFolder(user);
  await sweepSandboxes();
  expect(readdirSync(storeFolder("layers"))).toEqual(["sound"]);

  writeFileSync(join(process.env.MILLWRIGHT_HOME, "other"), Buffer.alloc(8 * 2 ** 20));
  await sweepSandboxes();
  expect(readdirSync(storeFolder("layers"))).toEqual([]);
  expect(isDiskFull()).toBe(false);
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
