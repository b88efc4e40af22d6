import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { byAttempt, byIssue, call, steps, submitPlan, writeAndSubmit } from "@/demo/scripted-model/by-role";
import { api, type TestRun, useFactory } from "../support/factory";
import { commitFiles, git, makeRepo, writeFiles } from "../support/git-fixture";
import { moduleFiles, nodeRepo } from "../support/node-project";
import { serveDuringTest } from "../support/sandbox-fixture";

const factory = useFactory();

const submit = call("submit_work", { summary: "Done." });
const bash = (command: string) => call("bash", { command });
const write = (path: string, content: string) => ({ tool: "write", input: { path, content } });
const edit = (path: string, oldText: string, newText: string) => ({ tool: "edit", input: { path, oldText, newText } });
const latin1 = (text: string) => Buffer.from(text, "latin1");
const POINTER = `version https://git-lfs.github.com/spec/v1\noid sha256:${"a".repeat(64)}\nsize 12345\n`;

function bytesAt(repo: string, commit: string, path: string): Buffer {
  return execFileSync("git", ["cat-file", "blob", `${commit}:${path}`], { cwd: repo });
}

async function changedPaths(repo: string, head: string): Promise<string[]> {
  return (await git(repo, "diff", "--name-only", "HEAD", head)).split("\n");
}

async function contractFindings(run: TestRun): Promise<string[]> {
  return Object.values((await run.state()).findings)
    .filter(({ source }) => source === "contract")
    .map(({ severity, summary }) => `${severity} ${summary}`);
}

test("a file that is read and written back with one value changed keeps all its other bytes", async () => {
  const long = Array.from({ length: 2_100 }, (_, index) => `key${index}=1\n`).join("");
  const files = (value: number) => ({
    "conf/fr.properties": latin1(`title=Caf\xe9\nsize=${value}\n`),
    "conf/ja.ini": latin1(`name=\x95\x5c\x8e\xa6\nsize=${value}\n`),
    "conf/bom.csv": Buffer.from(`\uFEFFname=é\r\nsize=${value}\r\n`),
    "conf/mixed.txt": Buffer.from(`one\r\ntwo\nsize=${value}\r\nlast`),
    "conf/long.txt": Buffer.from(`size=${value}\n${long}`),
  });
  const paths = Object.keys(files(1));
  const repo = await nodeRepo({ ...files(1), "CLAUDE.md": latin1("Never rename caf\xe9.\n") });
  const run = await factory.run({
    repo,
    roles: {
      planner: submitPlan([{ key: "a", kind: "chore", claims: ["conf/**"] }]),
      coder: steps(
        { calls: paths.map((path) => ({ tool: "read", input: { path } })) },
        // A model gives back neither a byte-order mark nor carriage returns.
        ({ results }) => ({
          calls: paths.map((path, at) =>
            write(path, results[at].text.replace("size=1", "size=2").replace(/[\r\uFEFF]/g, "")),
          ),
        }),
        ({ results }) => ({
          calls: [
            ...paths.filter((_, at) => results[at].isError).map((path) => edit(path, "size=1", "size=2")),
            ...submit.calls,
          ],
        }),
      ),
    },
  });
  expect(run.outcome).toMatchObject({ status: "ready", issues: [{ attempts: 1 }] });
  for (const [path, bytes] of Object.entries(files(2)))
    expect(bytesAt(repo, run.outcome.head, path).toString("latin1"), path).toBe(bytes.toString("latin1"));
  const told = JSON.stringify(run.requests());
  expect(told).not.toContain("\uFFFD");
  expect(told).toContain("Never rename caf‹E9›.");
  expect(JSON.stringify(run.requests("reviewer"))).toContain("title=Caf‹E9›");
});

test("bytes that a command damages go back, and a change of form that is meant goes to a person", async () => {
  const repo = await nodeRepo({
    "conf/fr.properties": latin1("title=Caf\xe9\nsize=1\n"),
    "conf/dos.txt": "one\r\nsize=1\r\n",
    "conf/dos.cfg": "one\r\nsize=1\r\n",
  });
  // Git itself makes this one LF as soon as it changes, which is no fault of the coder's.
  await writeFiles(repo, { "conf/.gitattributes": "*.cfg text\n" });
  await git(repo, "add", "conf/.gitattributes");
  await git(repo, "commit", "--message", "Normalise line endings from now on");
  const lossy = `node -e 'const f = "conf/fr.properties"; fs.writeFileSync(f, fs.readFileSync(f, "utf8").replace("=1", "=2"))'`;
  const run = await factory.run({
    repo,
    roles: {
      planner: submitPlan([{ key: "a", kind: "chore", claims: ["conf/**"] }]),
      coder: byAttempt(
        steps(bash(`${lossy}; printf 'one\\nsize=2\\n' >conf/dos.txt; sed -i s/1/2/ conf/dos.cfg`), submit),
        {
          calls: [edit("conf/fr.properties", "size=1", "size=2"), ...submit.calls],
        },
      ),
    },
  });
  expect(await contractFindings(run)).toEqual([
    expect.stringMatching(/^S2 conf\/dos.txt .*line endings/),
    expect.stringMatching(/^S2 conf\/fr.properties .*U\+FFFD/),
    expect.stringMatching(/^S3 conf\/dos.txt .*line endings/),
  ]);
  expect(bytesAt(repo, run.outcome.head, "conf/fr.properties")).toEqual(latin1("title=Caf\xe9\nsize=2\n"));
});

test("a file that is claimed by name or granted is committed, however it is ignored", async () => {
  const repo = await nodeRepo({ ".gitignore": ".env*\n", "conf/.gitignore": "*.local\n" });
  const named = { ".env.example": "PORT=\n", "coverage/policy.md": "80%\n" };
  const request = { tool: "request_file", input: { path: "conf/a.local", reason: "It is the sample." } };
  const run = await factory.run({
    repo,
    roles: {
      planner: submitPlan([
        { key: "a", kind: "chore", claims: [...Object.keys(named), "conf/**"] },
        { key: "b", kind: "chore", claims: ["**"], dependsOn: ["a"] },
      ]),
      coder: byIssue({
        a: byAttempt(
          steps(
            { calls: [write("conf/a.local", "a\n"), write("conf/b.local", "b\n"), request] },
            writeAndSubmit({ ...named, "stray.txt": "" }),
          ),
          steps(bash("rm stray.txt; cp .env.example .env; echo c >./conf/c.local; touch conf/a.local"), submit),
        ),
        b: steps(bash("echo b >b.txt; echo 81 >coverage/lcov.info"), submit),
      }),
    },
  });
  expect(run.outcome).toMatchObject({ status: "ready", issues: [{ attempts: 2 }, { attempts: 1 }] });
  expect(await changedPaths(repo, run.outcome.head)).toEqual([
    ".env.example",
    "b.txt",
    "conf/a.local",
    "coverage/policy.md",
  ]);
  expect(run.requests("coder", "a")[1].results[1].text).toMatch(/left out.*conf\/.gitignore.*request_file/);
  const notes = run
    .requests("coder", "a")
    .at(-1)
    .results[0].text.match(/\S+ will be left out.*request_file/g);
  expect(notes).toEqual([expect.stringMatching(/^\[conf\/c.local .*conf\/.gitignore/)]);
});

test("what cannot be committed is refused at the plan, at the tool and at the commit", async () => {
  const repo = await nodeRepo({
    ".gitattributes": "*.csv filter=lfs -text\nvault/** filter=git-crypt\n",
    "data/big.csv": POINTER,
    "data/old.csv": POINTER.replace("12345", "99"),
    linked: { symlink: "data" },
  });
  await git(repo, "-c", "protocol.file.allow=always", "submodule", "add", await makeRepo({ a: "a" }), "vendor/lib");
  await commitFiles(repo, {});
  const plan = (...claims: string[]) => submitPlan([{ key: "a", kind: "chore", claims }]);
  const run = await factory.run({
    repo,
    roles: {
      planner: steps(plan("vendor/lib/fix.c", "linked/new.txt", "vault/key.txt"), plan("**")),
      coder: byAttempt(
        steps(
          {
            calls: ["vendor/lib/fix.c", "data/big.csv", "data/new.csv", "vault/key.txt"].map((path) =>
              write(path, "x"),
            ),
          },
          bash("echo 1,2 >>data/big.csv; mkdir -p vault; echo plain >vault/key.txt; mv data/old.csv data/moved.csv"),
          submit,
        ),
        steps(bash("echo fix >vendor/lib/fix.c; mv data/big.csv data/big.txt"), submit),
        submit,
      ),
    },
  });
  expect(run.requests("planner")[1]?.results[0].text).toMatch(/submodule.*symbolic link.*git-crypt/s);
  expect(run.requests("coder")[1].results.map(({ isError }) => isError)).toEqual([true, true, true, true]);
  expect(await contractFindings(run)).toEqual([
    expect.stringMatching(/^S2 data\/big.csv .*Git LFS/),
    expect.stringMatching(/^S2 vault\/key.txt .*git-crypt/),
    expect.stringMatching(/^S2 data\/big.txt .*Git LFS/),
    expect.stringMatching(/^S2 vendor\/lib\/fix.c .*submodule/),
  ]);
  expect(await git(repo, "diff", "--name-status", "HEAD", run.outcome.head)).toBe("R100\tdata/old.csv\tdata/moved.csv");
});

test("what the gates write on the base is left out, unless the coder meant that change", async () => {
  const writer = `const fs = require("node:fs");
    for (const name of ["report", "named", "edited", "by-shell"]) fs.writeFileSync("out/" + name + ".txt", "ran " + Math.random());
    fs.writeFileSync("scratch.tmp", "");
    fs.writeFileSync("test/run-" + Date.now() + ".json", "");
    fs.writeFileSync(fs.mkdtempSync("work-") + "/data", "");`;
  const outputs = ["report", "named", "edited", "by-shell"].map((name) => [`out/${name}.txt`, "old\n"]);
  const repo = await nodeRepo({ "test/writer.test.js": writer, ...Object.fromEntries(outputs) });
  const run = await factory.run({
    repo,
    roles: {
      planner: submitPlan([{ key: "a", claims: ["**", "out/named.txt"] }]),
      coder: steps(
        bash("node --test; cat out/report.txt; echo mine >out/by-shell.txt; seq 2 | split -l 1 - test/part-"),
        writeAndSubmit({ ...moduleFiles("a"), "out/edited.txt": "mine\n", "test/run-1.json": "{}" }),
      ),
    },
  });
  expect(run.outcome).toMatchObject({ status: "ready", issues: [{ attempts: 1 }] });
  expect(await changedPaths(repo, run.outcome.head)).toEqual([
    ...["out/by-shell.txt", "out/edited.txt", "out/named.txt", "src/a.js", "test/a.test.js"],
    ...["test/part-aa", "test/part-ab", "test/run-1.json"],
  ]);
});

test("a brief at a URL that is not UTF-8 is refused with the cause", async () => {
  const host = await serveDuringTest(({ url }, response) =>
    response.end(url === "/old.md" ? latin1("Caf\xe9") : "\uFEFFCafé"),
  );
  expect(await api.briefs.fetch({ url: `http://${host}/new.md` })).toMatchObject({ text: "Café" });
  await expect(api.briefs.fetch({ url: `http://${host}/old.md` })).rejects.toThrow("is not UTF-8 text");
});
