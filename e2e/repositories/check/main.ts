import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { byRole } from "@/demo/scripted-model/by-role";
import { startScriptedModel } from "@/demo/scripted-model/start-scripted-model";
import type { RunEvent } from "@/server/core/run/events";
import { taskKey } from "@/server/core/work/state";
import { git, tempDir } from "../../support/git-fixture";
import { runCli } from "../../support/instance";
import { TARGETS, type Target } from "./targets";

function printStages(log: string): void {
  const events: (RunEvent & { at: string })[] = log.split("\n").map((line) => JSON.parse(line));
  const since = (at: number | null): number => (Number(at) - Date.parse(events[0]?.at ?? "")) / 1000;
  for (const { type, data, at } of events) {
    if (type !== "work.ended" || data.outcome !== "done") continue;
    const [from, to] = [since(data.work.startedAt), since(Date.parse(at))];
    console.log(
      `  ${taskKey(data.work.task).slice(0, 24).padEnd(24)} at ${from.toFixed(1)} s, took ${(to - from).toFixed(1)} s`,
    );
  }
}

/** One brief through the real command, from filing to the merge, with a model that answers at once. */
async function check({ repo, roles, attempts, changes }: Target): Promise<void> {
  const model = await startScriptedModel(byRole(roles));
  const home = { home: tempDir(), env: model.env() };
  const brief = join(home.home, "brief.md");
  await writeFile(brief, "Make the change.\n");
  const base = await git(repo, "rev-parse", "HEAD");
  try {
    const began = performance.now();
    const { stdout, stderr } = await runCli(["run", "--repo", repo, "--brief", brief, "--yes", "--json"], home);
    const seconds = (performance.now() - began) / 1000;
    assert.match(stdout, /"status":"ready"/, stdout + stderr);
    const { runId, head, issues } = JSON.parse(stdout);
    const approval = await runCli(["approve", runId, "--commit", head], home);
    assert.equal(approval.exitCode, 0, approval.stderr);
    printStages((await runCli(["events", "--run", runId], home)).stdout);
    assert.deepEqual(
      issues.map((issue: { attempts: number }) => issue.attempts),
      attempts,
      stderr,
    );
    assert.deepEqual((await git(repo, "diff", "--name-only", base, "HEAD")).split("\n"), changes.toSorted());
    assert.equal(await git(repo, "status", "--porcelain"), "");
    console.log(`Ready after ${seconds.toFixed(1)} s, and merged.`);
  } finally {
    await model.close();
  }
}

const asked = process.argv.slice(2);
for (const name of asked.length > 0 ? asked : Object.keys(TARGETS)) {
  const make = TARGETS[name];
  if (!make) throw new Error(`There is no repository "${name}". Choose from: ${Object.keys(TARGETS).join(", ")}.`);
  console.log(`== ${name}`);
  await check(await make());
}
console.log("All passed. Only the model was scripted.");
