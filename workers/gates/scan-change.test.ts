import { beforeAll, expect, it } from "vitest";
import { type GateProject, gateProject } from "@/e2e/support/gate-project";

const token = (letter) => `ghp_${letter.repeat(36)}`;
const conflict = (label) => `<<<<<<< ${label}\na\n=======\nb\n>>>>>>> other\n`;
const lines = (count) => "line\n".repeat(count);

let project: GateProject;
beforeAll(async () => {
  project = await gateProject({
    "millwright.yml": `limits: { diffLines: 10 }\nsecretScan: { allowPaths: ["keys/**"], allowValues: [${token("v")}] }`,
    "old.txt": `${token("o")}\n`,
    "manual.md": conflict("HEAD"),
    "composed.md": conflict("a".repeat(40)),
    "big.txt": lines(50),
  });
});

it("finds an added secret, without quoting it", async () => {
  const defects = await project.scan({
    "a.txt": `one\n${token("n")}\n`,
    "b.txt": ["postgres://app:s3cr3tZq9", "db.acme.io"].join("@"),
  });
  expect(defects).toMatchObject([{ severity: "S1", rule: "secret", file: "a.txt", line: 2 }, { file: "b.txt" }]);
  expect(JSON.stringify(defects)).not.toContain(token("n"));
});

it("lets through what is allowed, was there before, or is a placeholder", async () => {
  const urls = "postgres://app:s3cr3tZq9@localhost/db https://user:password@db.acme.io";
  expect(
    await project.scan({ "keys/a": token("n"), b: token("v"), "old.txt": null, "moved.txt": token("o"), c: urls }),
  ).toEqual([]);
});

it("finds conflict markers, but for those that a file is meant to hold", async () => {
  const defects = await project.scan({
    "manual.md": `${conflict("HEAD")}more`,
    "composed.md": `${conflict("a".repeat(40))}more`,
    "new.js": conflict("HEAD"),
  });
  expect(defects.map(({ severity, file }) => `${severity} ${file}`)).toEqual(["S2 composed.md", "S2 new.js"]);
});

it("counts the diff without tests, lockfiles, generated files and moves", async () => {
  const free = {
    "test/a.js": lines(50),
    "yarn.lock": lines(50),
    "dist/a.js": lines(50),
    "big.txt": null,
    "lib/big.txt": lines(50),
  };
  expect(await project.scan({ ...free, "a.js": lines(10) })).toEqual([]);
  expect(await project.scan({ ...free, "a.js": lines(11) })).toMatchObject([{ severity: "S4", rule: "diff-size" }]);
});

it("reads what git takes for binary", async () => {
  const defects = await project.scan({
    ".gitattributes": "*.lock -diff\n",
    "a.lock": token("n"),
    "b.ps1": [...`$key = "${token("m")}"\r\n`].join("\0"),
    "c.bin": "\0\0://\u0001\u0002:\u0003\u0004\u0005\u0006\u0007\u0008@a",
  });
  expect(defects.map(({ severity, file }) => `${severity} ${file}`)).toEqual(["S1 a.lock", "S1 b.ps1"]);
});

it("lets a copy of what the base holds through, and sends back a mark that stands for a secret", async () => {
  const defects = await project.scan({ "copy.txt": token("o"), "a.yml": `key: [redacted:m${"0".repeat(11)}]\n` });
  expect(defects).toMatchObject([{ severity: "S2", rule: "redaction-mark", file: "a.yml", line: 1 }]);
});
