import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { by, failed, given, judging, signed } from "@/e2e/support/given-run";
import { upcastStored } from "@/server/platform/log/upcast";
import { event } from "./events";
import { evolve, replay } from "./evolve";

const read = (path) =>
  readFileSync(new URL(`../../../e2e/${path}`, import.meta.url), "utf8")
    .trim()
    .split("\n");

/** Runs of the simulation, in version 2 and without their events of work and inbox. They meet every old decision. */
function simulatedLogs() {
  const logs = [];
  for (const line of read("old-logs/simulated.jsonl")) {
    const stored = { ...JSON.parse(line), version: 2, at: 0 };
    if (stored.type === "run.filed") logs.push([]);
    logs.at(-1).push(stored);
  }
  return logs;
}

function releasedLogs() {
  const logs = {};
  for (const line of read("stored-releases/0.1.0/database.sql")) {
    const row = /^INSERT INTO public."Event" VALUES \('run:(\w+)', (\d+), '(.+?)', (\d), .*?, '(\{.*\})'\);$/.exec(
      line,
    );
    if (!row) continue;
    const [, id, seq, type, version, data] = row;
    logs[id] ??= [];
    logs[id][seq - 1] = { type, version: Number(version), data: JSON.parse(data.replaceAll("''", "'")), at: 0 };
  }
  return Object.values(logs);
}

/** The parts of a run that the old decisions change. */
function decided(run) {
  const parts = {
    questions: [
      run.amendments.flatMap(({ question }) => question ?? []),
      run.readiness?.verdict,
      run.triage?.verdict,
      !run.survey,
    ],
    approvals: run.approvals.map(({ by, commit }) => [by.name, commit]),
    train: [run.train?.number, run.rerunGates],
  };
  for (const [key, { status, candidate, kept, block, pending, limitsFrom }] of Object.entries(run.issues))
    parts[key] = [status, candidate?.commit, kept?.commit, block?.limit, pending.length, limitsFrom];
  for (const { id, status, issue } of Object.values(run.findings)) parts[id] = [status, issue];
  return Object.entries(parts).map(([name, value]) => `${name} ${JSON.stringify(value)}`);
}

/** A line for each part that an event changed. */
function history(log, index) {
  let run = null;
  return upcastStored("run:old", log).flatMap((stored, position) => {
    const before = run ? decided(run) : [];
    run = replay(run, [stored]);
    const changed = decided(run).filter((part) => !before.includes(part));
    return changed.map((part) => `${index + 1}.${position + 1} ${stored.type}: ${part}`);
  });
}

// The expected files were written by the last code whose reducers decided these things. Never write them again.
test.each([
  ["simulated", simulatedLogs],
  ["0.1.0", releasedLogs],
])("the %s logs replay as they did when they were written", (name, logs) => {
  expect(logs().flatMap(history), "A rule has changed. Keep its old form in upcast.ts").toEqual(
    read(`old-logs/${name}.expected.txt`),
  );
});

test.each([
  ["whose commit had failed", 2, failed("a"), 100],
  ["of a paused run", 2, event("run.paused", { by }), 0],
  ["that does not say so itself", 3, failed("a"), 0],
])("the tokens of a stopped review %s, in version %i, count as abandoned or not", (_, version, step, abandoned) => {
  const work = { task: { kind: "review", issue: "a", attempt: 1 }, spending: { tokens: 100 } };
  const ended = { ...event("work.ended", { key: "review:a:1", outcome: "stopped", work }), version, at: 0 };
  expect(evolve(given(signed(), judging("a"), step), [ended]).meter.abandoned).toBe(abandoned);
});
