import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { tempDir } from "../support/git-fixture";
import { createHome, runCli } from "../support/instance";
import { nodeRepo, testFile } from "../support/node-project";

test("check needs no database, exits with its result, and uses a known project's environment", async () => {
  const repo = await nodeRepo({
    "millwright.yml": 'gates:\n  - name: token\n    run: set -u; echo "it is <$TOKEN>"\n',
  });
  const bare = tempDir();
  const failed = await runCli(["check", "--repo", repo, "--json"], { home: bare });
  expect(failed.exitCode).toBe(1);
  expect(JSON.parse(failed.stdout)).toMatchObject({
    passed: false,
    branch: "main",
    gates: [{ name: "token", status: "error" }],
    problems: [{ gate: "token", cause: { line: expect.stringContaining("TOKEN: unbound variable") } }],
  });
  expect(failed.stderr).toContain(`| millwright environment secret TOKEN --repo ${repo}`);
  const red = await nodeRepo({ "test/page.test.js": testFile("renders", "JSON.parse('<html>')") });
  expect((await runCli(["check", "--repo", red], { home: bare })).stdout).toMatch(
    /has red tests: renders.*Unexpected token/s,
  );
  const missing = await runCli(["check", "--repo", join(bare, "none"), "--json"], { home: bare });
  expect(JSON.parse(missing.stdout)).toMatchObject({ passed: false, error: expect.stringContaining("no folder") });
  expect(existsSync(join(bare, "postgres"))).toBe(false);

  const home = await createHome();
  onTestFinished(home.remove);
  const input = "\uFEFFtest-only-value\r\n";
  expect(await home.run(["environment", "secret", "TOKEN", "--repo", repo], { input })).toMatchObject({ exitCode: 0 });
  const server = ["mcp", "Notes", "--url", "https://mcp.example.com", "--roles", "Coder, reviewer", "--credential"];
  expect((await home.run(["environment", ...server, "--repo", repo], { input: "key-of-the-notes" })).stdout).toContain(
    "is not held out",
  );
  expect((await home.run(["environment", "--repo", repo])).stdout).toBe(
    "secret  TOKEN\nmcp     notes  https://mcp.example.com/ · with a credential · for coder, reviewer",
  );
  expect(await home.run(["check", "--repo", repo])).toMatchObject({
    exitCode: 0,
    stderr: expect.stringContaining("it is <[redacted]>"),
  });
});
