import { join } from "node:path";
import { expect, test } from "vitest";
import { STACK_NAMES } from "@/server/core/scaffold/answers";
import { tempDir } from "../support/git-fixture";
import { runCli } from "../support/instance";

/** The longest name, and a description that every kind of file must quote. */
const NAME = "a-name-as-long-as-any-may-be-which-is-fifty-signs1";
const DESCRIPTION = 'Keeps "notes" \\ <b>&</b> {{name}} é 🙂';

const ALL = STACK_NAMES.flatMap((stack) => [`${stack} --mcp`, `${stack} --no-mcp`]);
/** Between them these use every layer of templates but `library` and `web`. `npm run check:scaffolds` takes them all. */
const COVERING = ["typescript-fullstack --mcp", "python --mcp"];

const EXPECTED = {
  "typescript-library": { gates: ["build", "lint", "test", "types"], tests: 2 },
  "typescript-web": { gates: ["build", "lint", "test", "types"], tests: 3 },
  "typescript-fullstack": { gates: ["lint", "pages", "test", "types"], tests: 6 },
  python: { gates: ["lint", "test"], tests: 2 },
};

test.concurrent.each(process.env.ALL_SCAFFOLDS ? ALL : COVERING)(
  "new --stack %s passes its own gates in the sandbox",
  { timeout: 600_000 },
  async (flags) => {
    const [home, cwd] = [tempDir(), tempDir()];
    const made = await runCli(["new", NAME, "--description", DESCRIPTION, "--stack", ...flags.split(" ")], {
      home,
      cwd,
    });
    expect(made, made.stderr).toMatchObject({ exitCode: 0, stdout: join(cwd, NAME) });

    const { exitCode, stdout, stderr } = await runCli(["check", "--repo", made.stdout], { home });
    expect(exitCode, `${stderr}\n${stdout}`).toBe(0);
    const { gates, tests } = EXPECTED[flags.split(" ")[0]];
    expect(stdout.match(/(?<=^passed +)\w+/gm).toSorted()).toEqual(gates);
    expect(stdout).toContain(`${tests + (flags.includes("--mcp") ? 3 : 0)} tests passed`);
  },
);
