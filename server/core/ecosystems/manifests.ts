import { baseName } from "./test-paths";

const LOCKFILES = new Set([
  "package-lock.json",
  "npm-shrinkwrap.json",
  "pnpm-lock.yaml",
  "yarn.lock",
  "uv.lock",
  "poetry.lock",
  "Pipfile.lock",
  "go.sum",
  "go.work.sum",
  "Cargo.lock",
]);

const MANIFESTS = new Set([
  "package.json",
  "pnpm-workspace.yaml",
  ".npmrc",
  ".yarnrc",
  ".yarnrc.yml",
  "pyproject.toml",
  "setup.py",
  "setup.cfg",
  "Pipfile",
  "uv.toml",
  "poetry.toml",
  "go.mod",
  "go.work",
  "Cargo.toml",
]);

/** `requirements.txt`, `requirements-dev.in`, `test_requirements.txt`, `constraints.txt`, `requirements/ci.txt`. */
const PIP_LIST = /(^|\/)(([^/]*[-_.])?(requirements|constraints)([-_.][^/]*)?|requirements\/[^/]+)\.(txt|in)$/;

/** A file that people write, and that decides which dependencies are installed. */
export function isManifest(path: string): boolean {
  return MANIFESTS.has(baseName(path)) || PIP_LIST.test(path);
}

/** A file that a package manager writes from the manifests. After a merge it is regenerated and checked. */
export function isLockfile(path: string): boolean {
  return LOCKFILES.has(baseName(path));
}
