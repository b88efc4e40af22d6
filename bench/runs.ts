import { type Played, playWorkload } from "./runs/play-workload";
import { floorMs, generateWorkload, readWorkload, type Workload } from "./runs/workload";
import { median, verdict } from "./support";

const LARGE = ["epic-1", "epic-2", "epic-3", "wide-2"];

function row(workload: Workload, played: Played): Record<string, string | number> {
  return {
    graph: workload.name,
    issues: workload.tasks.length,
    attempts: played.attempts,
    "floor s": (floorMs(workload) / 1000).toFixed(1),
    "run s": (played.ms / 1000).toFixed(1),
    "over floor": (played.ms / floorMs(workload)).toFixed(3),
    "suites an issue": (played.suiteRuns / workload.tasks.length).toFixed(2),
    "hop ms": median(played.hopsMs),
    "peak MB": Math.round(played.peakMegabytes),
  };
}

async function play(
  workload: Workload,
  options?: Parameters<typeof playWorkload>[1],
): Promise<Played & { ratio: number }> {
  const played = await playWorkload(workload, options);
  console.log(JSON.stringify(row(workload, played)));
  return { ...played, ratio: played.ms / floorMs(workload) };
}

function independent(count: number, codeMs: number): Workload {
  const tasks = Array.from({ length: count }, (_, index) => ({
    key: `t${index + 1}`,
    dependsOn: [],
    codeMs,
    fixMs: 0,
  }));
  return { name: `${count} independent`, gateMs: 4_000, reviewMs: 1_500, tasks };
}

export async function graphs(): Promise<void> {
  const large: Awaited<ReturnType<typeof play>>[] = [];
  for (const name of LARGE) large.push(await play(readWorkload(name)));
  const small = await play(readWorkload("small-3"));
  const issues = LARGE.reduce((sum, name) => sum + readWorkload(name).tasks.length, 0);
  verdict(
    "Run time over floor, epic and wide graphs",
    large.reduce((product, { ratio }) => product * ratio, 1) ** (1 / large.length),
    1.1,
  );
  verdict("Run time over floor, small graph", small.ratio, 1.15);
  verdict("Suite runs an issue", large.reduce((sum, { suiteRuns }) => sum + suiteRuns, 0) / issues, 2);
  verdict(
    "From submit_work to a dependent's first call, median ms",
    median([...large, small].flatMap(({ hopsMs }) => hopsMs)),
    250,
  );
}

/** Graphs that nothing was tuned to. SEED picks others. */
export async function fresh(): Promise<void> {
  const seed = Number(process.env.SEED ?? 2027);
  await play(generateWorkload({ seed, layers: 4, width: 6 }));
  await play(generateWorkload({ seed: seed + 1, layers: 3, width: 16 }));
}

export async function scale(): Promise<void> {
  const crowd = await play(independent(48, 5_000), { plannerMs: 0 });
  verdict("Worker's peak MB with 48 issues in flight", crowd.peakMegabytes, 600);
  // The suite takes no time here, so that what is left is the factory's own.
  const cpuAnIssue = async (layers: number): Promise<number> => {
    const workload = generateWorkload({ seed: 7, layers, width: 10 });
    const tasks = workload.tasks.map((task) => ({ ...task, codeMs: 200, fixMs: 0 }));
    const { cpuMs } = await playWorkload(
      { ...workload, tasks, reviewMs: 100 },
      { suite: "instant", parallel: 16, plannerMs: 0 },
    );
    console.log(`${tasks.length} issues: ${Math.round(cpuMs / tasks.length)} ms of CPU each`);
    return cpuMs / tasks.length;
  };
  const few = await cpuAnIssue(2);
  verdict("CPU an issue at 200 issues, over that at 20", (await cpuAnIssue(20)) / few, 1.5);
}

/** Runs for which the floor's assumptions do not hold. */
export async function strained(): Promise<void> {
  const small = readWorkload("small-3");
  await play({ ...small, name: "small-3, CPU-bound suite, default gate slots" }, { suite: "busy", defaultSlots: true });
  const tasks = [
    { key: "t1", dependsOn: [], codeMs: 8_000, fixMs: 3_200 },
    { key: "t2", dependsOn: ["t1"], codeMs: 8_000, fixMs: 0 },
    { key: "t3", dependsOn: ["t2"], codeMs: 8_000, fixMs: 0 },
  ];
  const files = ({ key }: { key: string }, attempt: number): Record<string, string> => ({
    "shared.txt": `${key}, attempt ${attempt}\n`,
  });
  await play(
    { ...small, name: "a fix that conflicts with its dependent", tasks },
    { files, sharedClaims: ["shared.txt"] },
  );
}
