import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempDir } from "../support/git-fixture";
import { KINDS, runChaos } from "./run-chaos";

test("with every kind of fault once, every invariant holds", { timeout: 600_000 }, async ({ signal }) => {
  const logFile = join(tempDir(), "log");
  const options = { seed: 1, kinds: KINDS, count: KINDS.length, atOnce: 2, apart: false, logFile, signal };
  const { broken, faults, runs } = await runChaos(options);
  expect(broken, broken.length > 0 ? readFileSync(logFile, "utf8").slice(-10_000) : "").toEqual([]);
  expect(faults.map(({ kind }) => kind).sort()).toEqual(KINDS.toSorted());
  expect(runs.length).toBeGreaterThan(1);
  expect(runs[0].standing.issues.map(({ attempts }) => attempts)).toEqual([1, 2, 2, 1]);
});
