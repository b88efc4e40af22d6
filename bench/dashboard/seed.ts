import { seededRandom } from "@/e2e/support/seeded-random";
import { Simulation } from "@/e2e/support/simulate-run";
import { event, type RunEvent } from "@/server/core/run/events";
import type { Run } from "@/server/core/run/state";
import { projectSettingsSchema } from "@/server/core/settings/project-settings";
import { taskKey } from "@/server/core/work/state";
import { pool } from "@/server/platform/db/pool";
import { runStream } from "@/server/platform/log/streams";
import { recordProject } from "@/server/projects/record-project";
import { generateWorkload } from "../runs/workload";

const PROJECTS = 10;
const TEXT = "The parser keeps a stack of open brackets, so the depth is its length. ".repeat(6);
const USAGE = { inputTokens: 20_000, cacheReadTokens: 18_000, cacheWriteTokens: 500, outputTokens: 300 };

/** Four events, as a coder's turn logs them. */
function turnEvents(id: string, { issue, key, work }: { issue: string; key: string; work: string }): RunEvent[] {
  const reservation = {
    id,
    work: key,
    token: "t",
    role: "coder",
    issue,
    model: "anthropic:scripted",
    inputTokens: 20_000,
    outputTokens: 32_000,
    usd: 0.5,
  };
  const thread = `code:${issue}`;
  const parts = [
    { type: "text" as const, text: TEXT },
    { type: "call" as const, id, tool: "read", input: { path: "src/parse.js" } },
  ];
  return [
    event("model.reserved", reservation),
    event("turn", { thread, work, turn: { kind: "reply", parts, contextTokens: 20_300, model: reservation.model } }),
    event("model.settled", { reservation: { ...reservation, at: 0 }, usage: USAGE, usd: 0.01, estimated: false }),
    event("turn", { thread, work, turn: { kind: "result", callId: id, tool: "read", output: TEXT, isError: false } }),
  ];
}

/** The log of a simulated run that is ready or, if `live`, has its last coder at work, with its coders' turns filled in up to `size` events. */
function logOf(options: { seed: number; layers: number; width: number; size: number; live?: boolean }): RunEvent[] {
  const { seed, layers, width, size, live } = options;
  const issues = generateWorkload({ seed, layers, width }).tasks.map(({ key, dependsOn }) => ({
    key,
    dependsOn,
    claims: [`${key}.js`],
  }));
  const simulation = new Simulation(
    { issues, parallel: 16, waitForAccepted: false, trouble: 0.1, random: seededRandom(seed) },
    () => {},
  );
  const isFarEnough = ({ status, order, issues: all }: Run): boolean =>
    live ? order.length > 0 && order.every((key) => all[key]?.attempts[0]?.prepared) : status === "ready";
  while (!isFarEnough(simulation.run) && simulation.step());
  const { log } = simulation;
  const turns = Math.ceil((size - log.length) / 4 / log.filter(({ type }) => type === "attempt.prepared").length);
  const coding = new Map<string, { issue: string; key: string; work: string }>();
  return log.flatMap((each, index) => {
    const { type, data } = each;
    if (type === "work.requested" && data.task.kind === "code")
      coding.set(data.task.issue, { issue: data.task.issue, key: taskKey(data.task), work: data.id });
    if (type === "work.requested")
      return [each, event("work.started", { key: taskKey(data.task), token: "t", worker: "w" })];
    const coder = type === "attempt.prepared" && coding.get(data.issue);
    return coder
      ? [each, ...Array.from({ length: turns }, (_, turn) => turnEvents(`r.${index}.${turn}`, coder)).flat()]
      : [each];
  });
}

/** Straight into the log, under a new id. The projections are left to `rebuild`. */
async function store(
  log: RunEvent[],
  { id, projectId, at }: { id: string; projectId: string; at: number },
): Promise<void> {
  const rows = log.map(({ type, data }) => ({
    type,
    thread: "thread" in data ? data.thread : null,
    data:
      type === "run.filed"
        ? { ...data, id, projectId, title: `Brief ${id}` }
        : "reservation" in data
          ? { ...data, reservation: { ...data.reservation, at } }
          : data,
  }));
  await pool().query(
    `WITH stream AS (INSERT INTO "Stream" VALUES ($1, $2))
     INSERT INTO "Event" (stream, seq, type, version, at, thread, data)
     SELECT $1, n, type, 1, $3::timestamptz + n * interval '50 ms', thread, data
     FROM ROWS FROM (json_to_recordset($4) AS (type text, thread text, data json)) WITH ORDINALITY AS e(type, thread, data, n)`,
    [runStream(id), rows.length, new Date(at), JSON.stringify(rows).replaceAll('"r.', `"${id}.`)],
  );
}

/** 1,000 runs and over 1,000,000 events, of which the run `large` has 100,000. */
export async function seed(): Promise<void> {
  const actor = { id: "local", name: "Benchmark" };
  for (let index = 0; index < PROJECTS; index++) {
    const id = `p${index}`;
    const project = {
      id,
      name: `Project ${index}`,
      origin: `/${id}`,
      settings: projectSettingsSchema.parse({}),
      archived: false,
      createdAt: new Date(),
    };
    await recordProject({ id, type: "project.added", actor, next: async () => project });
  }
  const logs = Array.from({ length: 20 }, (_, index) => logOf({ seed: index + 1, layers: 2, width: 4, size: 880 }));
  for (let index = 0; index < 999; index++) {
    const log = logs[index % logs.length] ?? [];
    await store(log, {
      id: `run${index}`,
      projectId: `p${index % PROJECTS}`,
      at: Date.now() - (index + 1) * 2_400_000,
    });
  }
  await store(logOf({ seed: 99, layers: 5, width: 10, size: 100_000, live: true }), {
    id: "large",
    projectId: "p0",
    at: Date.now() - 6_000_000,
  });
}
