// How many clones in a folder get a green base with no settings and no model. Run with: npm run bench:bases -- FOLDER
import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import PQueue from "p-queue";
import { tempDir } from "@/e2e/support/git-fixture";
import { runCli } from "@/e2e/support/instance";
import type { CheckReport } from "@/server/core/check/check-report";
import { median } from "./support";

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: { jobs: { type: "string", default: "1" }, logs: { type: "string" } },
});
const clones = positionals
  .flatMap((path) => (existsSync(join(path, ".git")) ? [path] : readdirSync(path).map((name) => join(path, name))))
  .filter((path) => existsSync(join(path, ".git")));
if (clones.length === 0 || !/^[1-9]\d*$/.test(values.jobs)) {
  console.error("Usage: npm run bench:bases -- FOLDER_OF_CLONES... [--jobs NUMBER] [--logs FOLDER]");
  process.exit(1);
}

function namedTests({ gates }: CheckReport): number {
  return gates.reduce((sum, { isTest, tests }) => sum + (isTest && tests ? tests.passed : 0), 0);
}

/** Null for a green base: the check passes, and every test gate names its tests. */
function whyNotGreen(report: CheckReport): string | null {
  const { passed, error, problems, gates } = report;
  const red = gates.find(({ status }) => status === "failed" || status === "error");
  if (!passed) return error ?? problems[0]?.message ?? `${red?.name}: ${red?.summary}`;
  const unnamed = gates.find(({ isTest, tests }) => isTest && !tests);
  return unnamed ? `${unnamed.name} names no tests` : namedTests(report) === 0 ? "No test ran" : null;
}

// One new home: each repository's dependencies are installed afresh, and a toolchain only for the first that needs it.
const home = tempDir();
async function check(clone: string): Promise<CheckReport> {
  const { stdout, stderr } = await runCli(["check", "--repo", resolve(clone), "--json"], { home });
  if (values.logs) {
    mkdirSync(values.logs, { recursive: true });
    writeFileSync(join(values.logs, `${basename(clone)}.log`), stderr);
    writeFileSync(join(values.logs, `${basename(clone)}.json`), stdout);
  }
  const report: CheckReport = JSON.parse(stdout);
  const cause = whyNotGreen(report)?.replace(/\s+/g, " ").slice(0, 200);
  const times = `first result ${report.secondsToFirstResult} s, all ${report.seconds} s`;
  console.log(`${cause ? "RED  " : "green"} ${basename(clone)}: ${cause ?? `${namedTests(report)} tests`}; ${times}`);
  return report;
}

const queue = new PQueue({ concurrency: Number(values.jobs) });
const reports = await Promise.all(clones.map((clone) => queue.add(() => check(clone))));
const green = reports.filter((report) => whyNotGreen(report) === null);
const first = median(reports.flatMap(({ secondsToFirstResult }) => secondsToFirstResult ?? []));
console.log(`\nGreen, with named tests: ${green.length} of ${reports.length}`);
console.log(
  `Median seconds to the first result: ${first}; to the verdict: ${median(reports.map((each) => each.seconds))}`,
);
process.exit();
