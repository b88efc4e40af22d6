import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command, InvalidArgumentError, Option } from "commander";
import { percentile } from "@/bench/support";
import { Interrupted, withInterruption } from "@/cli/instance/interruption";
import { logger } from "@/server/platform/logger";
import { tempDir } from "../support/git-fixture";
import { CAN_MOUNT } from "../support/small-disk";
import { type ChaosReport, KINDS, runChaos } from "./run-chaos";
import type { Resumption } from "./time-resumptions";

function whole(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError("Give a whole number from 1.");
  return Number(text);
}

const { seed, faults, runs, kinds, apart } = new Command("npm run chaos --")
  .option("--seed <number>", "picks the order, gaps and lengths of the faults", whole, 1)
  .option("--faults <number>", "how many to inject", whole, 200)
  .option("--runs <number>", "how many runs to keep going at once", whole, 4)
  .addOption(new Option("--kinds <kind...>", "the kinds to inject").choices(KINDS).default(KINDS, "all"))
  .option("--apart", "let each fault end before the next begins", false)
  .parse()
  .opts();

const seconds = (ms: number): string => `${(ms / 1000).toFixed(1)} s`;

function describe(resumptions: Resumption[]): string {
  const times = resumptions.map(({ ms }) => ms);
  if (times.length === 0) return "none";
  return `median ${seconds(percentile(times, 0.5))}, longest ${seconds(Math.max(...times))}: ${times.map(seconds).join(", ")}`;
}

/** Shows what the faults hit. */
function takenUpAgain({ runs }: ChaosReport): string {
  const counts = new Map<string | undefined, number>();
  for (const { events } of runs) {
    const started = new Set<string>();
    for (const { type, data } of events) {
      if (type === "work.ended") started.delete(data.key);
      if (type !== "work.started") continue;
      const [kind] = data.key.split(":");
      if (started.has(data.key)) counts.set(kind, (counts.get(kind) ?? 0) + 1);
      started.add(data.key);
    }
  }
  return Array.from(counts, (count) => count.join(" ")).join(", ");
}

function print(report: ChaosReport): void {
  const sum = (count: (run: ChaosReport["runs"][number]) => unknown[]): number => report.runs.flatMap(count).length;
  console.log(`\nSeed ${seed}: ${report.faults.length} faults in ${seconds(performance.now())}`);
  for (const kind of kinds) console.log(`  ${kind}: ${report.faults.filter((each) => each.kind === kind).length}`);
  console.log(`Runs, with the undisturbed one: ${report.runs.length}, with ${sum(({ events }) => events)} events`);
  console.log(`Seen by a follower: ${sum(({ seen }) => seen)}; acts acknowledged: ${sum((run) => run.acknowledged)}`);
  console.log(`Model requests: ${report.requests}; sent late by a worker that had frozen: ${report.lateRequests}`);
  console.log(`Work that was interrupted and taken up again: ${takenUpAgain(report)}`);
  console.log("From a worker's death until all its work has resumed (target: 15 s)");
  console.log(
    `  with Postgres and the other worker well: ${describe(report.resumptions.filter(({ alone }) => alone))}`,
  );
  console.log(`  with a fault of theirs in between: ${describe(report.resumptions.filter(({ alone }) => !alone))}`);
  for (const { invariant, detail } of report.broken)
    console.log(`BROKEN with seed ${seed}: ${invariant}\n  ${detail.slice(0, 2000)}`);
}

// This process's own connections are lost with every crash of Postgres.
logger.level = "error";
if (!CAN_MOUNT) console.error("No disk is filled, since only root can mount a small one.");
// The fixtures' first folder has SIGTERM end the process at once, which would leave the disks mounted.
tempDir();
process.removeAllListeners("SIGTERM");
const folder = mkdtempSync(join(tmpdir(), "millwright-chaos-"));
const report = await withInterruption((interrupted) => {
  const stop = new AbortController();
  void interrupted.then((reason) => stop.abort(reason));
  let landed = 0;
  return runChaos({
    ...{ seed, kinds, apart, count: faults, atOnce: runs, signal: stop.signal, logFile: join(folder, "log") },
    onLanded: ({ kind, part = "", from }) => console.error(new Date(from).toISOString(), ++landed, kind, part),
  });
}).catch((error) => {
  if (!(error instanceof Interrupted)) throw error;
  rmSync(folder, { recursive: true });
  process.exit(error.exitCode);
});
print(report);
if (report.broken.length > 0) {
  writeFileSync(join(folder, "report.json"), JSON.stringify(report));
  console.log(`The processes' log and every run's events are in ${folder}.`);
} else {
  rmSync(folder, { recursive: true });
  console.log("Every invariant holds.");
}
process.exit(report.broken.length > 0 ? 1 : 0);
