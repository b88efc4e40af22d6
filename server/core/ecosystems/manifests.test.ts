import { expect, test } from "vitest";
import { isLockfile, isManifest } from "./manifests";

test.each([
  ["package.json", true, false],
  ["packages/a/Cargo.toml", true, false],
  ["requirements-dev.txt", true, false],
  ["requirements/ci.in", true, false],
  ["web/pnpm-lock.yaml", false, true],
  ["go.sum", false, true],
  ["not-package.json", false, false],
  ["package.json/readme.txt", false, false],
  ["docs/requirements.md", false, false],
])("%s", (path, manifest, lockfile) => {
  expect([isManifest(path), isLockfile(path)]).toEqual([manifest, lockfile]);
});
