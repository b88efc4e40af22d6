import { isDeepStrictEqual } from "node:util";
import type { LoggedRunEvent } from "@/server/core/run/events";
import { standingOf } from "@/server/core/run/outcome";
import { pool } from "@/server/platform/db/pool";
import { loadRun } from "@/server/platform/log/load-run";
import { readEvents } from "@/server/platform/log/read-events";
import { runStream } from "@/server/platform/log/streams";
import { git } from "../support/git-fixture";
import type { FollowedRun } from "./person";

export interface Broken {
  invariant: string;
  detail: string;
}

export interface StoredRun extends FollowedRun {
  events: LoggedRunEvent[];
  standing: ReturnType<typeof standingOf>;
  /** Of the default branch. */
  tree: string;
}

export async function readStoredRun(run: FollowedRun): Promise<StoredRun> {
  return {
    ...run,
    events: (await readEvents({ stream: runStream(run.runId), after: 0, limit: 1e6 })) as LoggedRunEvent[],
    standing: standingOf(await loadRun(run.runId)),
    tree: await git(run.repo, "rev-parse", "main^{tree}"),
  };
}

type Check = (run: StoredRun, undisturbed: StoredRun) => unknown[] | Promise<unknown[]>;

const attemptsOf = ({ standing }: StoredRun): string => standing.issues.map((i) => `${i.key} ${i.attempts}`).join(", ");

/** Each names what is wrong. */
const CHECKS: Record<string, Check> = {
  "every run finishes by itself": ({ standing: { status, needs }, events }) =>
    status === "merged" ? [] : [{ status, needs, last: events.findLast(({ type }) => type === "work.delayed") }],

  "the tree is that of an undisturbed run": async ({ standing, tree, repo }, undisturbed) =>
    standing.merged && (tree !== undisturbed.tree || (await git(repo, "status", "--porcelain"))) ? [tree] : [],

  "no acknowledged event is lost": ({ events, seen, acknowledged }) => [
    ...events.filter(({ seq }, index) => seq !== index + 1).slice(0, 1),
    ...seen.filter((each, index) => !isDeepStrictEqual(each, events[index])).slice(0, 1),
    ...acknowledged.filter(
      (act) => !events.some(({ type, data }) => type === act.type && (data as { text?: string }).text === act.text),
    ),
  ],

  async "nothing merges twice"({ events, repo, standing }) {
    const issues = await git(repo, "log", "--format=%(trailers:key=Millwright-Issue)", "main");
    const moves = (await git(repo, "reflog", "main")).split("\n").slice(1);
    const merges = [
      ...events.flatMap(({ type, data }) =>
        type === "train.landed" ? data.issues : type === "run.merged" ? type : [],
      ),
      ...issues.split("\n").filter(Boolean),
      ...moves.map(() => `the default branch, to ${standing.head}`),
    ];
    return merges.filter((merge, index) => merges.indexOf(merge) !== index);
  },

  "no attempt is used up by a fault": (run, undisturbed) =>
    run.standing.merged && attemptsOf(run) !== attemptsOf(undisturbed)
      ? [attemptsOf(run), ...run.events.filter(({ type }) => type === "attempt.failed")]
      : [],

  "no agent is shown a fault": ({ events }) =>
    events.filter(({ type, data }) => type === "turn" && data.turn.kind === "result" && data.turn.isError),

  async "no work is removed"({ events, repo, standing: { branch, head } }) {
    const commits = events.flatMap(({ type, data }) =>
      type === "attempt.checkpointed" || type === "attempt.submitted" ? data.commit : [],
    );
    const { rows } = await pool().query(`SELECT unnest($1::text[]) EXCEPT SELECT commit FROM "Bundle"`, [commits]);
    return branch && (await git(repo, "rev-parse", branch).catch(String)) !== head ? [branch, ...rows] : rows;
  },
};

export async function checkRun(run: StoredRun, undisturbed: StoredRun): Promise<Broken[]> {
  const broken: Broken[] = [];
  for (const [invariant, check] of Object.entries(CHECKS)) {
    const wrong = await check(run, undisturbed);
    if (wrong.length > 0) broken.push({ invariant, detail: `run ${run.runId}: ${JSON.stringify(wrong)}` });
  }
  return broken;
}
