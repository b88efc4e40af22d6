import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { byIssue, call, steps, submitPlan, writeAndSubmit } from "@/demo/scripted-model/by-role";
import { readBlob } from "@/server/platform/log/blobs";
import { api, type TestRun, useFactory } from "../support/factory";
import { commitFiles, git, makeRepo, tempDir, writeFiles } from "../support/git-fixture";
import { moduleFiles, moduleIssue, NODE_SETTINGS, nodeRepo } from "../support/node-project";

const factory = useFactory();

/** Every name, kind, executable bit, link target and content under the folder. */
const INVENTORY = `find . -name .git -prune -o -type f -printf '%p %M ' -exec sh -c 'cksum <"$1"' - {} ';' -o -printf '%p %y %l\\n' |
  sed -E 's/ -..(.)...... / \\1 /' | LC_ALL=C sort`;
const bash = (cwd: string, command: string) => execFileSync("bash", ["-ec", command], { cwd, encoding: "utf8" }).trim();

const ODD = {
  "inventory.sh": INVENTORY,
  ".gitattributes": "*.bat text eol=crlf\n*.auto text=auto\n*.psd filter=lfs diff=lfs merge=lfs -text\n",
  ".gitignore": "*.log\n",
  "odd/art.psd": `version https://git-lfs.github.com/spec/v1\noid sha256:${"a".repeat(64)}\nsize 12345\n`,
  "odd/run.bat": "one\r\ntwo\r\n",
  "odd/later.cmd": "one\ntwo\n",
  "odd/dos.txt": "one\r\ntwo\r\nthree\r\nfour\r\nfive\r\n",
  "odd/image.png": Buffer.from([0x89, 0x50, 0, 13, 10, 0xff, 0xfe]),
  "odd/tool.sh": { executable: "#!/bin/sh\n" },
  "odd/to file": { symlink: "dos.txt" },
  "odd/to folder": { symlink: "../src" },
  "odd/copy.txt": "soon a link\n",
  "odd/dangling": { symlink: "/nowhere" },
  "odd/déjà vu/café menu.md": "composed\n",
  "odd/déjà vu/cafe\u0301 menu.md": "decomposed\n",
  'odd/"quoted" [1] *.txt': "odd\n",
};

const CHANGES = `
  printf '\\0\\377\\r\\n' >>odd/image.png
  printf '\\0\\1\\2' >'odd/déjà vu/nouveau né.bin'
  chmod -x odd/tool.sh; chmod +x odd/run.bat
  ln -sfn image.png 'odd/to file'; ln -s 'déjà vu' odd/new-link; rm odd/dangling
  mv odd/\\"quoted* 'odd/naïve "name".txt'
  ln -sf dos.txt odd/copy.txt
  echo more >>odd/kept.log`;

async function oddRepo(): Promise<string> {
  const settings = `${NODE_SETTINGS.replace("=tap", "=tap test/*.js")}  - name: inventory\n    run: sh inventory.sh\n`;
  const repo = await nodeRepo({ ...ODD, "millwright.yml": settings });
  await git(repo, "-c", "protocol.file.allow=always", "submodule", "add", await makeRepo({ a: "a" }), "vendor/my lib");
  await writeFiles(repo, { "odd/kept.log": "tracked, though ignored\n", "odd/legacy.auto": "one\r\ntwo\r\n" });
  await git(repo, "add", "--force", "odd/kept.log");
  // As in a repository that took up `text=auto` and never normalised its files.
  const blob = await git(repo, "hash-object", "-w", "--no-filters", "odd/legacy.auto");
  await git(repo, "update-index", "--add", "--cacheinfo", `100644,${blob},odd/legacy.auto`);
  await commitFiles(repo, {});
  return repo;
}

async function clone(repo: string, ...options: string[]): Promise<string> {
  const copy = tempDir();
  await git(
    copy,
    "-c",
    "protocol.file.allow=always",
    "clone",
    "--quiet",
    "--recurse-submodules",
    ...options,
    `file://${repo}`,
    ".",
  );
  return copy;
}

async function approve(run: TestRun): Promise<void> {
  await api.runs.approve({ runId: run.runId, commit: (await run.settled()).head });
  expect(await run.until((now) => now.status === "merged" || now.manualMerge)).toMatchObject({ status: "merged" });
}

test("submodules, LFS pointers, links, line endings, binaries, modes and odd names are as in a clone", async () => {
  const repo = await oddRepo();
  const plain = await clone(repo);
  const before = bash(plain, INVENTORY);
  const base = await git(repo, "rev-parse", "HEAD");
  const edit = (path: string, oldText: string) => ({ tool: "edit", input: { path, oldText, newText: "new\nline" } });
  const submit = call("submit_work", { summary: "Done." });
  const attributes = "echo '*.cmd text eol=crlf' >>.gitattributes";
  const run = await factory.run({
    repo,
    roles: {
      planner: submitPlan([
        { key: "a", kind: "chore", claims: ["odd/**"] },
        { key: "b", kind: "chore", claims: ["odd/dos.txt", ".gitattributes"], dependsOn: ["a"] },
      ]),
      coder: byIssue({
        a: steps(
          call("bash", { command: "sh inventory.sh" }),
          { calls: ["odd/dos.txt", "odd/run.bat", "odd/legacy.auto"].map((path) => edit(path, "one")) },
          call("bash", { command: CHANGES }),
          submit,
        ),
        b: steps({ calls: [edit("odd/dos.txt", "five"), { tool: "bash", input: { command: attributes } }] }, submit),
      }),
    },
  });
  expect(run.outcome).toMatchObject({ status: "ready", issues: [{ attempts: 1 }, { attempts: 1 }] });
  expect(run.requests("coder", "a")[1].results[0].text).toContain(before);

  bash(plain, `sed -i 's/one/new\\r\\nline/' odd/{dos.txt,run.bat,legacy.auto}; ${CHANGES}; git add --all`);
  bash(plain, `sed -i 's/five/new\\r\\nline/' odd/dos.txt; ${attributes}; git add .gitattributes odd/dos.txt`);
  await commitFiles(plain, {});
  const { head } = run.outcome;
  expect(await git(repo, "ls-tree", "-r", head)).toBe(await git(plain, "ls-tree", "-r", "HEAD"));

  const after = bash(await clone(plain), INVENTORY);
  const gates = (await run.events()).flatMap(({ type, data }) =>
    type === "validation.recorded" ? [data.validation] : [],
  );
  const logs = await Promise.all(gates.filter(({ gate }) => gate === "inventory").map(({ log }) => readBlob(log)));
  expect(logs.map((log) => String(log).trim())).toEqual(expect.arrayContaining([before, after]));

  const { files } = await api.views.diff({ runId: run.runId, from: base, to: head });
  const changed = (await git(repo, "diff", "--name-only", "-z", base, head)).split("\0").filter(Boolean);
  expect(files.map(({ path }) => path)).toEqual(changed);

  await approve(run);
  expect(await git(repo, "status", "--porcelain")).toBe("");
  expect(await git(join(repo, "vendor/my lib"), "ls-files")).toBe("a");
});

test("a shallow clone takes a run, also when it is pulled and deepened before the merge", async () => {
  const upstream = await nodeRepo();
  for (const name of ["second", "third"]) await commitFiles(upstream, moduleFiles(name));
  const repo = await clone(upstream, "--depth=1");
  const roles = (key: string) => ({ planner: submitPlan([moduleIssue(key)]), coder: writeAndSubmit(moduleFiles(key)) });
  const run = await factory.run({ repo, roles: roles("a") });
  expect(run.outcome.status).toBe("ready");
  expect(await git(repo, "rev-list", "--count", run.outcome.branch)).toBe("2");

  await commitFiles(upstream, moduleFiles("fourth"));
  await git(repo, "pull", "--quiet", "--deepen=1");
  await approve(run);
  expect(await git(repo, "ls-files", "src")).toMatch(/a\.js.*fourth\.js/s);
  expect(await git(repo, "fsck", "--no-dangling")).toBe("");
  expect(await git(repo, "rev-parse", "--is-shallow-repository")).toBe("true");
});
