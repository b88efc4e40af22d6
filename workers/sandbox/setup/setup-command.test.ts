import { expect, test } from "vitest";
import { proposeSettings } from "@/server/core/settings/propose-settings";
import { onlyInstalls, unfrozen } from "./setup-command";

test.each([
  { "package.json": '{ "devDependencies": {} }' },
  { "package.json": "{}", "package-lock.json": "" },
  { "web/package.json": "{}", "web/pnpm-lock.yaml": "", "api/go.mod": "", "core/Cargo.toml": "" },
  { "setup.py": "tests_require = [\"mock; python_version < '3'\"]" },
  { "pyproject.toml": '[project]\nname = "a"', "uv.lock": "" },
])("the set-up proposed for %j only installs", (files) => {
  const texts = new Map(Object.entries(files));
  expect(onlyInstalls(proposeSettings({ paths: [...texts.keys()], texts, declaredCommands: null }).setup)).toBe(true);
});

test.each([
  "npm ci && npm run build",
  "make deps",
  "yarn build",
  'echo "$(./script)"',
  "pip install .\npython generate.py",
])("%j does more", (command) => expect(onlyInstalls(command)).toBe(false));

test.each([
  ["npm ci --omit=optional", "npm install --omit=optional"],
  ["pnpm install --frozen-lockfile -r", "pnpm install --no-frozen-lockfile -r"],
  ["yarn install --immutable && uv sync --locked", "yarn install && uv sync"],
  ["pip install -r requirements.txt", "pip install -r requirements.txt"],
])("%s may update its lockfile as %s", (command, free) => expect(unfrozen(command)).toBe(free));
