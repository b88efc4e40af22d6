import { expect, test } from "vitest";
import { aimsAt, gateOutputMatcher } from "./gate-output";

const exists = (path: string) =>
  ["test", "test/v1", "test/v2", "out", "out/report-1.md", "out/report-2.md"].includes(path);

test.each([
  ["scratch-1767363.tmp", "scratch-88.tmp", true],
  ["test/run-2027-01-02T14-20.json", "test/run-2027-01-03T09-00.json", true],
  ["tmpqwertyui", "tmpab_12cde", true],
  ["tmp.XyZabc", "tmp.qwertz", true],
  ["work-AbCdEf/data", "work-zzzzzz/more/data", true],
  ["k3j2h1x9.txt", "9bc1de77.txt", true],
  ["3f2a9c1e-77aa-4bde.json", "abcde01f-1234-4bde.json", true],
  ["screens/first.png", "screens/second.png", true],
  ["scratch-1.tmp", "scratch-1.js", false],
  ["scratch-1.tmp", "test/scratch-2.tmp", false],
  ["output.txt", "output-format.txt", false],
  ["output.txt", "notes.txt", false],
  ["test/v1/a.log", "test/v2/a.log", false],
  ["out/report-1.md", "out/report-2.md", false],
])("gates that wrote %s may write %s: %s", (written, path, expected) => {
  expect(gateOutputMatcher([written], exists)(path)).toBe(expected);
});

test.each([
  ["edit", { path: "./out/report.md" }, true],
  ["Write", { file_path: "/workspace/out/report.md" }, true],
  ["apply_patch", { input: "*** Update File: out/report.md\n@@" }, true],
  ["shell", { command: ["bash", "-lc", "cd out && sed -i s/a/b/ report.md"] }, true],
  ["bash", { command: "echo more >>out/report.md" }, true],
  ["bash", { command: "npm test 2>&1 && cat out/report.md; git diff out/report.md" }, false],
  ["bash", { command: "rm out/report.md; npm test" }, false],
  ["bash", { command: "touch old-report.md" }, false],
  ["write", { path: "a.js", content: "write('out/report.md')" }, false],
  ["Read", { file_path: "/workspace/out/report.md" }, false],
  ["submit_work", { summary: "Tests rewrite out/report.md" }, false],
])("%s with %j sets out to change the report: %s", (tool, input, expected) => {
  expect(aimsAt({ id: "1", tool, input }, { path: "out/report.md", status: "modified" })).toBe(expected);
});
