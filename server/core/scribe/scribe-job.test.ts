import { expect, test } from "vitest";
import { failed, givenLog, reserved, started, typesOf } from "@/e2e/support/given-decider";
import { projectSettingsSchema } from "../settings/project-settings";
import { isScribeJobId, scribeDecider } from "./scribe-job";

const policy = projectSettingsSchema.parse({ roleTokens: { scribe: 500 }, monthUsd: 9 });
const order = { id: "r-lessons-0", runId: "r", projectId: "p", topic: "lessons", policy, limit: { tokens: 1_000 } };
const given = (...events) => givenLog(scribeDecider, { type: "scribe.sent", data: order }, ...events);

test("it wants one piece of work, behind all others, until it has an outcome", () => {
  const job = given();
  expect(Object.values(job.state().work)).toMatchObject([{ id: "r-lessons-0.1", priority: -1 }]);
  expect(typesOf(job.when([{ type: "scribe.ended", data: { problem: null } }]))).toEqual(["work.ended"]);
  expect(job.when([])).toEqual([]);
});

test.each([
  ["No verdict.", [{ type: "work.stuck", data: { key: "scribe", reason: "No verdict.", issue: null } }]],
  ["The month is spent.", [{ type: "budget.alerted", data: { budget: "month:usd", name: "The month", spent: true } }]],
  ["It is down.", Array(5).fill(failed("scribe"))],
])("what would need a person ends it: %s", (problem, events) => {
  const job = given(...events.slice(0, -1));
  expect(job.state().outcome).toBeNull();
  expect(job.when(events.slice(-1))).toMatchObject([
    { type: "scribe.ended", data: { problem } },
    { type: "work.ended" },
  ]);
});

test("it draws on the run's limit, its role's budget and the month's", () => {
  const month = { used: { tokens: 0, usd: 4 }, reserved: { tokens: 0, usd: 2 } };
  const state = given(started("scribe"), reserved("scribe")).state();
  expect(scribeDecider.budgets(state, { issue: null, role: "scribe", month })).toMatchObject([
    { budget: "run:tokens", limit: 1_000, reserved: 100 },
    { budget: "role:scribe:tokens", limit: 500, reserved: 100 },
    { budget: "month:usd", limit: 9, used: 4, reserved: 2 },
  ]);
});

test("its ids are told from those of runs and chats", () => {
  const ids = ["r-lessons-0", "p-articles-12", "e1r9mm6azx1y", "chat-0a1b"];
  expect(ids.map(isScribeJobId)).toEqual([true, true, false, false]);
});
