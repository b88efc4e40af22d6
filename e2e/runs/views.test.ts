import { describe, expect, test } from "vitest";
import { byIssue, submitPlan, writeAndSubmit } from "@/demo/scripted-model/by-role";
import { api, useFactory } from "@/e2e/support/factory";
import { moduleFiles, moduleIssue, nodeRepo } from "@/e2e/support/node-project";
import { addPerson } from "@/e2e/support/people";
import { event } from "@/server/core/run/events";
import { pool } from "@/server/platform/db/pool";
import { changeRun } from "@/server/platform/log/change-run";
import { sendLive } from "@/server/platform/log/watch";
import { streamRun } from "@/server/views/stream-run";

const factory = useFactory();

async function waitingRun(brief = "Build it.") {
  const run = await factory.run({
    repo: await nodeRepo(),
    roles: { planner: submitPlan([moduleIssue("a")]) },
    brief,
    autoSign: false,
  });
  return { ...run, seq: (await api.views.run(run)).seq };
}

function say(runId, texts) {
  const turnOf = (text) => event("turn", { thread: "t", work: "w", turn: { kind: "prompt", id: text, text } });
  return changeRun({ runId, decide: () => texts.map(turnOf) });
}

function watch(runId, after) {
  const stop = new AbortController();
  const messages = streamRun({ runId, after, signal: stop.signal });
  return {
    async next() {
      const [id, message] = (await messages.next()).value;
      return { id: Number(id), ...message };
    },
    async close() {
      stop.abort();
      await messages.return(undefined);
    },
  };
}

const said = ({ update }) => update.turns.map(({ parts }) => parts[0].text);

describe("the stream", () => {
  test("has no gap or repeat across a reconnection, or the loss of the database's connections", async () => {
    const { runId, seq } = await waitingRun();
    const first = watch(runId, seq);
    expect((await first.next()).update.changes.head.status).toBe("needs-human");
    await say(runId, ["one"]);
    const one = await first.next();
    await first.close();
    await say(runId, ["two", "three"]);

    const second = watch(runId, one.id);
    const missed = await second.next();
    await pool()
      .query(
        "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = current_database() AND query ILIKE '%LISTEN %millwright%' AND pid <> pg_backend_pid()",
      )
      .then(({ rowCount }) => expect(rowCount).toBeGreaterThan(0));
    await say(runId, ["four"]);
    const last = await second.next();
    await second.close();
    expect([one, missed, last].map(said)).toEqual([["one"], ["two", "three"], ["four"]]);
    expect([one, missed, last].map(({ update }) => update.after)).toEqual([seq, one.id, missed.id]);
  });

  test("reads once for all viewers, and sends only what has changed", async () => {
    const { runId, seq } = await waitingRun();
    const viewers = Array.from({ length: 200 }, () => watch(runId, seq));
    const next = () => Promise.all(viewers.map((viewer) => viewer.next()));
    await next();
    await api.runs.pause({ runId });
    await next();
    await api.runs.resume({ runId });
    const updates = (await next()).map(({ update }) => update);
    expect(new Set(updates).size).toBe(1);
    expect(updates[0].changes).toEqual({ head: expect.objectContaining({ paused: false }), issues: {}, steps: {} });
    await Promise.all(viewers.map((viewer) => viewer.close()));
  });

  test("sends a viewer who is far behind the end of things, not the whole log", async () => {
    const { runId, seq } = await waitingRun();
    const viewer = watch(runId, seq);
    await viewer.next();
    await sendLive(
      runId,
      Array.from({ length: 100 }, () => ({ work: "w", gate: null, text: "x".repeat(1_000) })),
    );
    await say(
      runId,
      Array.from({ length: 1_500 }, (_, index) => String(index)),
    );
    let message = await viewer.next();
    for (; message.texts; message = await viewer.next())
      expect(message.texts[0].text.length).toBeLessThanOrEqual(16_000);
    expect(message.update).toMatchObject({ skipped: true, turns: [], seq: seq + 1_500 });
    await viewer.close();
  });
});

test("a run shows its own evidence, logs and diffs, and nobody else's", async () => {
  const later = (key) => async () => {
    await run.until(({ issues }) => issues.a.status === "merged");
    return writeAndSubmit(moduleFiles(key, ["a"]));
  };
  const run = await factory.start({
    repo: await nodeRepo(),
    roles: {
      planner: submitPlan([
        moduleIssue("a"),
        moduleIssue("b", { dependsOn: ["a"] }),
        moduleIssue("c", { dependsOn: ["a"] }),
      ]),
      coder: byIssue({ a: writeAndSubmit(moduleFiles("a")), b: later("b"), c: later("c") }),
    },
  });
  await run.settled();
  const { runId, projectId } = run;
  const { evidence, markdown } = await api.views.evidence({ runId });
  expect(evidence).toMatchObject({ obstacle: null, pointers: [], gates: [{ gate: "test", status: "passed" }] });
  expect(markdown).toContain("3 of 3 issues merged into the run's branch");
  // Building on an issue that has merged meanwhile makes no train red.
  expect(Object.values((await api.views.run({ runId })).steps).filter(({ status }) => status === "failed")).toEqual([]);

  const [{ validation: number }] = evidence.gates;
  const range = { from: evidence.commits.base, to: evidence.commits.head };
  expect(await api.views.log({ runId, number })).toContain("c works");
  expect(await api.views.patch({ runId, ...range, path: "src/b.js" })).toContain('+require("./a.js");');

  const other = await waitingRun("100% sure");
  await expect(api.views.log({ runId: other.runId, number })).rejects.toThrow("no such log");
  await expect(api.views.diff({ runId: other.runId, ...range })).rejects.toThrow("this run's");
  await expect(api.views.turns({ runId: other.runId, step: `${runId}.1` })).rejects.toThrow("no such step");
  expect((await api.views.runs({ search: "%" })).items.map(({ id }) => id)).toEqual([other.runId]);

  const { views } = (await addPerson({ role: "viewer", projectIds: [other.projectId] })).api;
  expect((await views.runs({})).items.map(({ id }) => id)).toEqual([other.runId]);
  expect((await views.inbox({})).items.map((item) => item.runId)).toEqual([other.runId]);
  expect((await views.issues({})).items).toEqual([]);
  await expect(views.issues({ projectId })).rejects.toThrow("no such project");
  await expect(views.log({ runId, number })).rejects.toThrow("no such run");
});
