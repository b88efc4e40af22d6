import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import { byAttempt, byRole, submitPlan, writeAndSubmit } from "@/demo/scripted-model/by-role";
import type { Script } from "@/demo/scripted-model/script";
import { git, tempDir } from "./git-fixture";

/** A published package as a repository, and a script whose coder makes the next release's change. */
interface Release {
  repo: string;
  brief: string;
  script: Script;
  /** The files as the next release has them. */
  after: Record<string, string>;
}

async function unpack(archive: Buffer): Promise<string> {
  const folder = tempDir();
  await execa("tar", ["-xz", "--no-same-owner", "--strip-components=1", "-C", folder], { input: archive });
  return folder;
}

async function fromNpm(spec: string): Promise<string> {
  const cwd = tempDir();
  const { stdout } = await execa("npm", ["pack", "--silent", spec], { cwd });
  return unpack(await readFile(join(cwd, stdout.trim())));
}

async function fromPypi(name: string, version: string): Promise<string> {
  const index = `https://pypi.org/simple/${name}/`;
  const link = new RegExp(`href="([^"]*${name}-${version}\\.tar\\.gz)`).exec(await (await fetch(index)).text())?.[1];
  return unpack(Buffer.from(await (await fetch(new URL(String(link), index))).arrayBuffer()));
}

async function release(options: {
  folders: Promise<string>[];
  key: string;
  brief: string;
  code: string;
  tests: string;
  breakIt: [string, string];
}): Promise<Release> {
  const { key, brief, code, tests, breakIt } = options;
  const [repo = "", next = ""] = await Promise.all(options.folders);
  await git(repo, "init", "--quiet", "--initial-branch=main");
  await git(repo, "add", "--all");
  await git(repo, "commit", "--quiet", "--message=The release");
  const [mended = "", tested = ""] = await Promise.all([code, tests].map((path) => readFile(join(next, path), "utf8")));
  const after = { [code]: mended, [tests]: tested };
  const broken = writeAndSubmit({ ...after, [code]: mended.replace(...breakIt) }, "All tests pass.");
  const planner = submitPlan([{ key, objective: brief, claims: [code, tests] }]);
  return { repo, brief, after, script: byRole({ planner, coder: byAttempt(broken, writeAndSubmit(after)) }) };
}

export function qsRelease(): Promise<Release> {
  return release({
    folders: [fromNpm("qs@6.12.3"), fromNpm("qs@6.13.0")],
    key: "strict-depth",
    brief:
      "# Add strictDepth\n\nWith the new option `strictDepth`, parse throws a RangeError when the input is deeper than `depth`.",
    code: "lib/parse.js",
    tests: "test/parse.js",
    breakIt: ["new RangeError(", "new TypeError("],
  });
}

export function inflectionRelease(): Promise<Release> {
  return release({
    folders: [fromPypi("inflection", "0.3.1"), fromPypi("inflection", "0.4.0")],
    key: "passersby",
    brief: "# Passersby\n\nThe plural of passerby is passersby, and titleize should capitalise accented letters.",
    code: "inflection.py",
    tests: "test_inflection.py",
    breakIt: ["sby'", "bys'"],
  });
}
