import { execa } from "execa";
import {
  byAttempt,
  byIssue,
  type byRole,
  call,
  steps,
  submitPlan,
  writeAndSubmit,
} from "@/demo/scripted-model/by-role";
import { packageRoot } from "@/server/platform/paths";
import { commitFiles, git, makeRepo, tempDir } from "../../support/git-fixture";
import { moduleFiles, moduleIssue, NODE_SETTINGS, nodeRepo, testFile } from "../../support/node-project";

export interface Target {
  repo: string;
  roles: Parameters<typeof byRole>[0];
  /** What each issue must take, and the files that must change in all. */
  attempts: number[];
  changes: string[];
}

const PNPM = "pnpm@10.12.1";

/** Without a millwright.yml. One issue adds a package, and the other a dependency, so the lockfile is made anew. */
async function monorepo(): Promise<Target> {
  const manifest = (name: string, dependencies: object): string =>
    `${JSON.stringify({ name, version: "1.0.0", scripts: { test: "node --test" }, dependencies })}\n`;
  const repo = await makeRepo({
    ".gitignore": "node_modules\n",
    "package.json": JSON.stringify({ private: true, packageManager: PNPM, scripts: { test: "node --test" } }),
    "pnpm-workspace.yaml": "packages: [packages/*]\n",
    "packages/core/package.json": manifest("core", { ms: "2.1.3" }),
    "packages/core/index.js": 'exports.minute = require("ms")("1m");\n',
    "packages/core/minute.test.js": testFile("a minute", 'require("./index.js").minute === 60000'),
  });
  await execa("npx", ["--yes", PNPM, "install", "--lockfile-only"], { cwd: repo });
  await commitFiles(repo, {});
  const core = {
    "packages/core/package.json": manifest("core", { bytes: "3.1.2", ms: "2.1.3" }),
    "packages/core/size.js": 'exports.kilobyte = require("bytes")("1kb");\n',
    "packages/core/size.test.js": testFile("a kilobyte", 'require("./size.js").kilobyte === 1024'),
  };
  const app = {
    "packages/app/package.json": manifest("app", { core: "workspace:*" }),
    "packages/app/index.js": 'exports.hour = 60 * require("core").minute;\n',
    "packages/app/hour.test.js": testFile("an hour", 'require("./index.js").hour === 3600000'),
  };
  const install = (files: Record<string, string>): ReturnType<typeof steps> =>
    steps(
      { calls: writeAndSubmit(files).calls?.slice(0, -1) },
      call("install_dependencies", {}),
      call("submit_work", { summary: "Done." }),
    );
  const planner = submitPlan(["core", "app"].map((key) => ({ key, claims: [`packages/${key}/**`] })));
  const roles = { planner, coder: byIssue({ core: install(core), app: install(app) }) };
  return { repo, roles, attempts: [1, 1], changes: [...Object.keys({ ...core, ...app }), "pnpm-lock.yaml"] };
}

/** 100,000 files of source, and a chain of three issues whose coders search, read and write. */
async function large(): Promise<Target> {
  const repo = await nodeRepo({ "millwright.yml": NODE_SETTINGS.replace("=tap", "=tap test/*.js") });
  const files = Array.from({ length: 100_000 }, (_, index) => {
    const text = `// Module ${index}.\n${`exports.value = ${index};\n`.repeat(40)}`;
    const path = `packages/p${index % 100}/src/d${Math.floor(index / 2000)}/m${index}.js`;
    return `M 100644 inline ${path}\ndata ${text.length}\n${text}\n`;
  });
  const header =
    "commit refs/heads/main\ncommitter Ada <ada@example.com> 0 +0000\ndata 4\nGrow\nfrom refs/heads/main^0\n";
  await execa("git", ["fast-import", "--quiet"], { cwd: repo, input: header + files.join("") });
  await git(repo, "reset", "--quiet", "--hard");
  const keys = ["a", "b", "c"];
  const planner = submitPlan(keys.map((key, index) => moduleIssue(key, { dependsOn: keys.slice(0, index) })));
  const coder = steps(
    call("grep", { pattern: "Module 99999" }),
    call("bash", { command: "git status" }),
    ({ issue = "" }) => writeAndSubmit(moduleFiles(issue)),
  );
  return {
    repo,
    roles: { planner, coder },
    attempts: [1, 1, 1],
    changes: keys.flatMap((key) => Object.keys(moduleFiles(key))),
  };
}

/** This repository's last commit. The first attempt has a wrong type, which only the compiler's gate can see. */
async function millwright(): Promise<Target> {
  const repo = tempDir();
  await git(repo, "clone", "--quiet", packageRoot(), ".");
  const filesOf = (type: string): Record<string, string> => ({
    "server/core/double.ts": `export function double(value: number): ${type} {\n  return value * 2;\n}\n`,
    "server/core/double.test.ts":
      'import { expect, test } from "vitest";\nimport { double } from "./double";\n\n' +
      'test("two is doubled", () => {\n  expect(double(2)).toBe(4);\n});\n',
  });
  const changes = Object.keys(filesOf(""));
  const coder = byAttempt(writeAndSubmit(filesOf("string")), writeAndSubmit(filesOf("number")));
  return { repo, roles: { planner: submitPlan([{ key: "double", claims: changes }]), coder }, attempts: [2], changes };
}

export const TARGETS: Record<string, () => Promise<Target>> = { monorepo, large, millwright };
