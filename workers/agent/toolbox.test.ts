import { expect, test } from "vitest";
import { call, steps } from "@/demo/scripted-model/by-role";
import { coderInput, contract, runCoder, sandboxWith, scriptedSession } from "@/e2e/support/agent-session";

/** Makes the calls in one reply, in a real sandbox. */
async function carryOut(files, calls, input = coderInput()) {
  const workspace = await sandboxWith(files);
  const reply = { calls: calls.map(([tool, input]) => ({ tool, input })) };
  const { model, session, host } = await scriptedSession(steps(reply, call("submit_work", { summary: "Done." })));
  const checkpoints = [];
  const { recordResult } = host;
  host.recordResult = (turn, mayHaveWritten) => {
    checkpoints.push(mayHaveWritten);
    return recordResult(turn, mayHaveWritten);
  };
  await runCoder({ ...session, workspace: async () => workspace }, input);
  const { results, tools } = model.requests[1];
  return { workspace, tools, checkpoints, results, texts: results.map(({ text }) => text) };
}

test("all calls of a reply are carried out in order, and only writers ask for a checkpoint", async () => {
  const { texts, checkpoints } = await carryOut({ "a.txt": "a" }, [
    ["write", { path: "new dir/é.txt", content: "one\n" }],
    ["edit", { path: "new dir/é.txt", oldText: "one", newText: "two $& $1" }],
    ["edit", { path: "new dir/é.txt", oldText: "absent", newText: "x" }],
    ["read", { path: "new dir/é.txt" }],
    ["bash", { command: "cat 'new dir/é.txt'; echo oops >&2; exit 3" }],
  ]);
  expect(texts.slice(2)).toEqual([
    expect.stringContaining("not in the file"),
    "two $& $1\n",
    "two $& $1\noops\n[Exit code 3.]",
  ]);
  expect(checkpoints).toEqual([true, true, false, false, true, false]);
});

test("a long read keeps its start and names the next offset", async () => {
  const lines = Array.from({ length: 2_500 }, (_, index) => `line ${index + 1}\n`).join("");
  const { texts } = await carryOut({ "long.txt": lines }, [
    ["read", { path: "long.txt" }],
    ["read", { path: "long.txt", offset: 2_499 }],
    ["read", { path: "long.txt", offset: 2_501 }],
  ]);
  expect(texts[0]).toMatch(/^line 1\n[\s\S]*line 2000\n\n\[Lines 1 to 2000 of 2500. Read on with offset 2001.\]$/);
  expect(texts.slice(1)).toEqual(["line 2499\nline 2500\n", "long.txt has only 2500 lines."]);
});

test("a long command keeps its end and names a file with the rest", async () => {
  const { texts, workspace } = await carryOut({ a: "" }, [["bash", { command: "seq 1 50000" }]]);
  expect(texts[0]).toMatch(/^48001\n[\s\S]*\n50000\n\[Only the end/);
  const [file] = /\/tmp\/\S+\.log/.exec(texts[0]);
  expect((await workspace.exec({ command: `head -n 1 ${file}`, timeoutMs: 30_000 })).output).toBe("1\n");
});

test("mistakes and limits are results that the model reads", async () => {
  const latin1 = Buffer.from("caf\xe9 x", "latin1");
  const { results, workspace } = await carryOut({ "image.bin": Buffer.from([1, 0, 2]), "old.txt": latin1 }, [
    ["read", { path: "missing.txt" }],
    ["read", { path: "image.bin" }],
    ["edit", { path: "old.txt", oldText: "x", newText: "é" }],
    ["bash", { command: "tail -f /dev/null", timeoutSeconds: 0.2 }],
    ["bash", { command: "printf 'a\\0b'; false" }],
    ["grep", { pattern: "(" }],
    ["teleport", {}],
  ]);
  expect(results.map(({ isError }) => isError)).toEqual(Array(7).fill(true));
  expect(results[4].text).not.toContain("\0");
  expect(await workspace.readFile("old.txt", 100)).toEqual(latin1);
});

test("a file that is not UTF-8 is shown with marks, found by grep, and edited byte for byte", async () => {
  const utf16 = Buffer.from("\uFEFFa=1\r\n", "utf16le");
  const { results, texts, workspace } = await carryOut({ old: Buffer.from("caf\xe9=1\n", "latin1"), wide: utf16 }, [
    ["read", { path: "old" }],
    ["grep", { pattern: "=1" }],
    ["edit", { path: "old", oldText: "f‹E9›=1", newText: "f‹E9›=th‹E9›" }],
    ["write", { path: "old", content: "café=2\n" }],
    ["write", { path: "copy", content: "caf‹E9›=1\n" }],
    ["write", { path: "wide", content: "a=2\n" }],
    ["edit", { path: "wide", oldText: "1", newText: "22" }],
  ]);
  expect(texts[0]).toMatch(/^caf‹E9›=1\n.*hexadecimal/s);
  expect(texts[1]).toMatch(/^old:1:caf.=1\n.*not UTF-8/);
  expect(results.slice(2).map(({ isError }) => isError)).toEqual([false, true, true, true, true]);
  expect(await workspace.readFile("old", 100)).toEqual(Buffer.from("caf\xe9=th\xe9\n", "latin1"));
  expect(await workspace.readFile("wide", 100)).toEqual(utf16);
});

test("a file that was seen in part is replaced only on purpose", async () => {
  const files = { part: "a\nb\n", whole: "a\nb\n", line: "x".repeat(60_000), dos: "a\r\n", tail: "x\n".repeat(3_000) };
  const { results, workspace } = await carryOut(files, [
    ["read", { path: "part", offset: 2 }],
    ["read", { path: "whole", limit: 1 }],
    ["read", { path: "whole" }],
    ["read", { path: "line" }],
    ["bash", { command: "cat tail" }],
    ...["./part", "whole", "line", "tail"].map((path) => ["write", { path, content: "b\n" }]),
    ...["part", "dos"].flatMap((path) => ["", "c\n"].map((content) => ["write", { path, content }])),
  ]);
  expect(results.slice(5, 9).map(({ isError }) => isError)).toEqual([true, false, true, true]);
  expect((await workspace.exec({ command: "cat part whole dos", timeoutMs: 30_000 })).output).toBe("c\nb\nc\n");
});

test("a write is never answered plainly where the commit will not hold it as it was asked", async () => {
  const files = {
    ".gitattributes": "*.rc working-tree-encoding=UTF-16\n*.ipynb filter=nbstripout\n",
    ".gitignore": "*.log\n!kept.log\n",
    "real/a": "",
    link: { symlink: "real" },
    out: { symlink: "/tmp" },
  };
  const paths = [
    "kept.log",
    "a.ipynb",
    "/tmp/a",
    "a.log",
    "coverage/a.md",
    "link/b",
    "out/b",
    "sub/.git/config",
    "a.rc",
  ];
  const { texts } = await carryOut(
    files,
    paths.map((path) => ["write", { path, content: "x" }]),
  );
  expect(texts).toEqual([
    ...["Wrote kept.log.", "Wrote a.ipynb.", "Wrote /tmp/a."],
    ...["line 1 of .gitignore", "left out", "is real/b", "outside the repository", "inside .git", "UTF-16"].map(
      (text) => expect.stringContaining(text),
    ),
  ]);
});

test("several replacements are all made, or none is and the one that failed is named", async () => {
  const edits = (...pairs) => ["edit", { path: "a", edits: pairs.map(([oldText, newText]) => ({ oldText, newText })) }];
  const { texts, workspace } = await carryOut({ a: "one\r\ntwo\r\nthree\r\n" }, [
    edits(["one", "lost"], ["absent", "x"], ["two", "lost too"]),
    edits(["three\n", ""], ["one", "1\nuno"], ["uno\ntwo", "2"]),
    ["edit", { path: "a", oldText: "1", newText: "x", edits: [{ oldText: "2", newText: "y" }] }],
    ["edit", { path: "a", oldText: "1" }],
    ["edit", { path: "a", oldText: "1", newText: "", edits: null }],
  ]);
  expect(texts[0]).toMatch(/Replacement 2 of 3 failed, so none was made.*not in the file/);
  expect(texts.slice(2, 4)).toEqual(
    Array(2).fill(expect.stringContaining("either both oldText and newText, or edits")),
  );
  expect(String(await workspace.readFile("a", 100))).toBe("\r\n2\r\n");
});

test("each file of a request is granted or refused by itself", async () => {
  const requestFile = async (path) => ({ granted: path !== "taken", reason: path });
  const ask = (input) => ["request_file", { reason: "Needed.", ...input }];
  const calls = [ask({ paths: ["a", "taken", "./a", "b"] }), ask({ paths: ["taken"] }), ask({ paths: [] })];
  const { texts, checkpoints } = await carryOut({ a: "" }, calls, coderInput({ requestFile }));
  expect(texts).toEqual([
    "Granted. a\nRefused taken. taken\nGranted. b",
    "Refused taken. taken",
    expect.stringContaining("give path"),
  ]);
  expect(checkpoints.slice(0, 2)).toEqual([true, false]);
});

test("every spelling of a path means the same to every tool", async () => {
  const spellings = ["src/a.ts", "./src/a.ts", "/workspace/src/a.ts", "lib/..//src/a.ts"];
  const calls = spellings.flatMap((path) => [
    ["write", { path, content: "one\n" }],
    ["edit", { path, oldText: "one", newText: "two" }],
    ["read", { path }],
    ["grep", { pattern: "two", path }],
    ["glob", { pattern: path.replace("a.ts", "*.ts") }],
    ["glob", { pattern: "*.ts", path: path.replace("a.ts", "") }],
    ["request_file", { path, reason: "Needed." }],
  ]);
  const requestFile = async (path) => ({ granted: true, reason: path });
  const { texts } = await carryOut({ a: "" }, calls, coderInput({ requestFile }));
  const said = [
    "Wrote src/a.ts.",
    "Edited src/a.ts.",
    "two\n",
    "src/a.ts:1:two",
    "src/a.ts",
    "src/a.ts",
    "Granted. src/a.ts",
  ];
  expect(texts).toEqual(spellings.flatMap(() => said));
});

test("grep and glob take their patterns as data", async () => {
  const files = {
    "src/a.ts": "\uFEFFlet n = 42;\r\n",
    "src/deep/b é.ts": "$(x) 'q'\n",
    "app/(shop)/[...id]/page.tsx": "x\n".repeat(50_000),
    ".ci/run": "",
  };
  const expected = [
    ["grep", { pattern: "^let n = 4\\d;$" }, "src/a.ts:1:\uFEFFlet n = 42;\r"],
    ["grep", { pattern: "\\$\\(x\\) 'q'", path: "src/deep" }, "src/deep/b é.ts:1:$(x) 'q'"],
    ["grep", { pattern: "--version" }, "No matches."],
    ["grep", { pattern: "^x" }, expect.stringMatching(/:300:x\n\[More matches are not shown/)],
    ["glob", { pattern: "src/**/*.{ts,tsx}" }, "src/a.ts\nsrc/deep/b é.ts"],
    ["glob", { pattern: "**/b ?.ts" }, "src/deep/b é.ts"],
    ["glob", { pattern: "./*/run" }, ".ci/run"],
    ["glob", { pattern: "app/(shop)/[...id]/*" }, "app/(shop)/[...id]/page.tsx"],
    ["glob", { pattern: "src/*" }, "src/a.ts\nsrc/deep/"],
    ["glob", { pattern: "src" }, "src/a.ts\nsrc/deep/b é.ts"],
  ];
  expect((await carryOut(files, expected)).texts).toEqual(expected.map(([, , text]) => text));
});

test("grep and glob look wherever they are sent, and name what they pass over", async () => {
  const files = {
    "fixtures/node_modules/kept.js": "needle\n",
    "wide.txt": Buffer.from("needle", "utf16le"),
    "big.csv": `version https://git-lfs.github.com/spec/v1\noid sha256:${"0".repeat(64)}\nsize 9\n`,
    ".gitmodules": '[submodule "lib"]\n\tpath = lib\n',
    linked: { symlink: "/tmp/out" },
    "linked.txt": { symlink: "/tmp/out/a.log" },
  };
  const made = "/tmp/out/a.log node_modules/p/node_modules/q/i.js";
  const command = `mkdir -p lib; for file in ${made}; do mkdir -p $(dirname $file); echo needle > $file; done`;
  const matching = (pattern) => expect.stringMatching(pattern);
  const expected = [
    ["bash", { command }, expect.anything()],
    ["glob", { pattern: "/tmp/out/*.log" }, "/tmp/out/a.log"],
    ["glob", { pattern: "{.git,lib}/HEAD" }, matching(/^.git\/HEAD\n/)],
    ["glob", { pattern: "linked/*" }, "linked/a.log"],
    ["glob", { pattern: "node_modules/**/*.js" }, "node_modules/p/node_modules/q/i.js"],
    ["grep", { pattern: "needle", path: "node_modules/p" }, "node_modules/p/node_modules/q/i.js:1:needle"],
    [
      "glob",
      { pattern: "**/*.js" },
      matching(/^fixtures\/node_modules\/kept.js\n\[Not searched: installed.*: node_modules/),
    ],
    ["glob", { pattern: "*.js" }, matching(/^No matches.\n.*Use \*\*\/[^\n]*$/)],
    ["glob", { pattern: "gone/**" }, "gone does not exist."],
    ["grep", { pattern: "needle", path: "gone" }, "gone does not exist."],
    ["grep", { pattern: "needle", path: "wide.txt" }, "No matches.\n[Not searched: binary or UTF-16 files: wide.txt.]"],
  ];
  const { texts } = await carryOut(files, [...expected, ["grep", { pattern: "needle" }]]);
  expect(texts.slice(0, -1)).toEqual(expected.map(([, , text]) => text));
  expect(texts.at(-1).split("\n")).toEqual([
    "fixtures/node_modules/kept.js:1:needle",
    "linked.txt:1:needle",
    ...["wide.txt", "node_modules", "big.csv", "linked", "lib"].map((path) =>
      matching(`^\\[Not searched: .*: ${path}.]$`),
    ),
  ]);
});

test("a tool that the contract leaves out is neither offered nor run", async () => {
  const input = coderInput({ contract: { ...contract, tools: ["read"] } });
  const { tools, texts, workspace } = await carryOut({ a: "" }, [["bash", { command: "touch made" }]], input);
  expect(tools).toEqual(["read", "submit_work", "give_up"]);
  expect(texts[0]).toContain('no tool "bash"');
  await expect(workspace.readFile("made", 10)).rejects.toThrow();
});
