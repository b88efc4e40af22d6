import { beforeAll, expect, test } from "vitest";
import { useDatabase } from "@/e2e/support/database";
import { addPerson, local } from "@/e2e/support/people";
import { runRow } from "@/e2e/support/projection-rows";
import { hitRateOf } from "@/server/core/models/cost";
import { prisma } from "@/server/platform/db/prisma";

useDatabase();

const now = Date.now();
const daysAgo = (days) => new Date(now - days * 86_400_000);

beforeAll(async () => {
  const timed = (id, status, ms) =>
    runRow({
      id,
      title: `Run ${id}`,
      projectId: "a",
      status,
      filedAt: new Date(now),
      readyAt: new Date(now + ms / 2),
      endedAt: new Date(now + ms),
    });
  await Promise.all([
    timed("1", "merged", 1_000),
    timed("2", "merged", 3_000),
    timed("3", "cancelled", 9_000),
    runRow({ id: "4", projectId: "b" }),
  ]);
  const spent = (runId, issueKey, role, usd, more) => ({
    runId,
    issueKey,
    role,
    usd,
    projectId: "a",
    model: "openai:m",
    provider: "openai",
    day: daysAgo(1),
    calls: 2,
    unpricedCalls: 0,
    // Half of the input is read from the cache.
    inputTokens: 100,
    outputTokens: 5,
    tokens: 60,
    ...more,
  });
  await prisma().spending.createMany({
    data: [
      spent("1", "", "planner", 1),
      spent("1", "parse", "coder", 2),
      spent("2", "parse", "coder", 4, { day: daysAgo(2) }),
      spent("2", "parse", "reviewer", 0, {
        model: "openai-compatible:x",
        provider: "openai-compatible",
        unpricedCalls: 2,
      }),
      spent("3", "old", "coder", 100, { day: daysAgo(7) }),
      spent("4", "other", "coder", 50, { projectId: "b" }),
    ],
  });
  const issue = (key, status, failures, projectId = "a") => ({
    runId: "1",
    key,
    status,
    failures,
    projectId,
    title: key,
    kind: "fix",
    attempts: 1,
    tokens: 0,
    filedAt: new Date(now),
    state: {},
  });
  await prisma().issue.createMany({
    data: [issue("a", "merged", 0), issue("b", "merged", 2), issue("c", "coding", 0), issue("d", "merged", 0, "b")],
  });
  const failure = (cause, seq) => ({
    runId: "1",
    issueKey: "b",
    seq,
    cause,
    projectId: seq ? "a" : "b",
    counted: true,
    at: new Date(now),
  });
  await prisma().failure.createMany({ data: ["train", "review", "gate", "gate"].map(failure) });
});

test("the figures of a person's projects, over the period", async () => {
  const { api } = await addPerson({ role: "viewer", projectIds: ["a"] });
  const { spending, runs, issues, failures } = await api.analytics.summary({ days: 7 });
  const usd = (shares) => shares.map(({ name, usd }) => [name, usd]);
  expect(spending.total).toMatchObject({ usd: 7, tokens: 240, calls: 8, unpricedCalls: 2 });
  expect([spending.total, spending.role[0], spending.run[0]].map(hitRateOf)).toEqual([0.5, 0.5, 0.5]);
  expect(spending.day.map(({ usd }) => usd)).toEqual([0, 0, 0, 0, 4, 3, 0]);
  expect(usd(spending.role)).toEqual([
    ["coder", 6],
    ["planner", 1],
    ["reviewer", 0],
  ]);
  expect(usd(spending.run)).toEqual([
    ["Run 2", 4],
    ["Run 1", 3],
  ]);
  expect(usd(spending.issue)).toEqual([
    ["parse", 4],
    ["parse", 2],
  ]);
  expect(spending.provider[1]).toMatchObject({ name: "openai-compatible", calls: 2, unpricedCalls: 2 });
  expect(runs).toEqual({ filed: 3, merged: 2, mergeMs: 2_000, readyMs: 1_500 });
  expect(issues).toEqual({ merged: 2, firstPass: 1 });
  expect(failures).toEqual([
    { name: "gate", count: 2 },
    { name: "review", count: 1 },
  ]);
});

test("all projects, one project, and none", async () => {
  expect((await local.analytics.summary({ days: 8 })).spending.total.usd).toBe(157);
  expect((await local.analytics.summary({ projectId: "b" })).spending.total.usd).toBe(50);
  const { api } = await addPerson({ role: "viewer", projectIds: [] });
  expect(await api.analytics.summary({})).toMatchObject({
    spending: { total: { usd: 0 } },
    runs: { filed: 0, mergeMs: null },
  });
});

test("agreement counts only findings on which both gave a verdict", async () => {
  const votes = [
    ["confirmed", "confirmed"],
    ["refuted", "confirmed"],
    ["confirmed", "refuted"],
    ["abstained", "abstained"],
    [null, "confirmed"],
    ["refuted", null],
  ];
  await prisma().opinion.createMany({
    data: votes.map(([verdict, verifier], index) => ({
      runId: "1",
      findingId: `F${index}`,
      judge: "openai:j",
      verdict,
      verifier,
    })),
  });
  expect(await local.analytics.agreement()).toEqual([
    { judge: "openai:j", compared: 3, agreed: 1, missed: 1, abstained: 1 },
  ]);
});
