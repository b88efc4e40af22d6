import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { renderScaffold } from "@/server/scaffolds/render-scaffold";
import { makeRepository } from "@/workers/scaffold/make-repository";
import { git, tempDir, writeFiles } from "../support/git-fixture";
import { runCli } from "../support/instance";
import { openTerminal } from "../support/terminal";

const files = new Map([["README.md", "New."]]);

test("in a terminal, new asks for what flags did not give, and again after a bad name", async () => {
  const folder = join(tempDir(), "made");
  const terminal = await openTerminal(["new", "--description", "Soup", "--folder", folder], {
    home: tempDir(),
    env: {},
  });
  const answer = (question, keys) => terminal.see(question).then(() => terminal.type(keys));
  await answer("Python package", "\u001b[A");
  await answer("Hatchling", "\r");
  await answer("Its name?", "json\r");
  await answer("already uses", "-soup\r");
  await answer("Add an MCP server?", "y");
  expect(await terminal.exitCode).toBe(0);
  expect(terminal.raw()).not.toContain("What is it for?");
  expect(await git(folder, "ls-tree", "-r", "--name-only", "main")).toContain("src/json_soup/mcp_server.py");
  expect(await git(folder, "status", "--porcelain")).toBe("");
  expect(readFileSync(join(folder, "MISSION.md"), "utf8")).toContain("json-soup is a Python package. Soup");
});

test("without a terminal, new says what is missing", async () => {
  const cwd = tempDir();
  const { exitCode, stderr } = await runCli(["new", "shop"], { home: tempDir(), cwd });
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining("give a name and a stack")]);
  expect(readdirSync(cwd)).toEqual([]);
});

test("nothing is overwritten: no file, folder or link", async () => {
  const parent = tempDir();
  await writeFiles(parent, { file: "Mine.", "full/README.md": "Mine." });
  symlinkSync("nowhere", join(parent, "link"));
  for (const name of ["file", "full", "link"])
    await expect(makeRepository({ folder: join(parent, name), files })).rejects.toThrow("already exists");
  expect(readdirSync(parent, { recursive: true }).sort()).toEqual(["file", "full", "full/README.md", "link"]);
  expect(readFileSync(join(parent, "full/README.md"), "utf8")).toBe("Mine.");
});

test("of two at once one wins, and a failure leaves nothing behind", async () => {
  const parent = tempDir();
  const folder = join(parent, "shop");
  const results = await Promise.allSettled([1, 2].map(() => makeRepository({ folder, files })));
  expect(results.map(({ reason }) => reason?.code).sort()).toEqual(["conflict", undefined]);
  const clashing = new Map([...files, ["README.md/inside", ""]]);
  await expect(makeRepository({ folder: join(parent, "half"), files: clashing })).rejects.toThrow("could not be made");
  await expect(makeRepository({ folder: join(parent, "no/parent"), files })).rejects.toThrow("a folder that exists");
  expect(readdirSync(parent)).toEqual(["shop"]);
});

test("a repository is not made where housekeeping would delete it", async () => {
  const home = tempDir();
  vi.stubEnv("MILLWRIGHT_HOME", home);
  onTestFinished(vi.unstubAllEnvs);
  await writeFiles(home, { "repositories/file": "", "sandboxes/live/file": "" });
  for (const path of ["repositories/shop.git", "sandboxes/live/shop"])
    await expect(makeRepository({ folder: join(home, path), files })).rejects.toThrow("is a cache");
  await makeRepository({ folder: join(home, "repositories-of-mine"), files });
});

test.each(["typescript-web", "python"])("%s: git ignores the build's folders, and none in src", async (stack) => {
  const folder = join(tempDir(), "shop");
  await makeRepository({ folder, files: renderScaffold({ stack, name: "shop", description: "", mcp: false }) });
  await writeFiles(folder, { "dist/a": "", "src/coverage/a": "", "src/dist/a": "" });
  expect(await git(folder, "ls-files", "--others", "--exclude-standard")).toBe("src/coverage/a\nsrc/dist/a");
});
