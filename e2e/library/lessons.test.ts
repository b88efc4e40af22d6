import { expect, test } from "vitest";
import { byAttempt, call, steps, submitPlan, writeAndSubmit } from "@/demo/scripted-model/by-role";
import { sendScribeWhereDue } from "@/server/lessons/send-scribe";
import { waitFor } from "@/server/platform/log/wait-for";
import { rebuild } from "@/server/platform/projections/rebuild";
import { api, useFactory } from "../support/factory";
import { moduleFiles, moduleIssue, nodeRepo } from "../support/node-project";

const factory = useFactory("standing");
const ADVICE = "Export the module's name as a constant.";
const OVERVIEW = { slug: "overview", kind: "context", title: "Overview", text: "FIRST-ARTICLE", paths: ["."] };

const slip = {
  coder: ({ issue, attempt }) =>
    writeAndSubmit({ ...moduleFiles(issue), [`src/${issue}.js`]: `module.exports = "${issue}"; // ${attempt}\n` }),
  reviewer: ({ issue, attempt }) =>
    call("submit_review", {
      findings: issue === "a" && attempt === 1 ? [{ severity: "S2", summary: "No constant.", file: "src/a.js" }] : [],
    }),
};
const lesson = (text, more = {}) => ({
  text,
  category: "execution",
  roles: ["coder"],
  paths: ["src/a.js"],
  evidence: ["F1"],
  ...more,
});
const scribe = (lessons) => (request) =>
  request.tools.includes("submit_articles") ? call("submit_articles", { articles: [OVERVIEW] }) : lessons(request);

function scribed(runId) {
  return waitFor({ stream: null }, async () => {
    const jobs = await api.lessons.scribings({ runId });
    return jobs.every(({ ended }) => ended) ? jobs.map(({ topic, problem }) => [topic, problem]).sort() : undefined;
  });
}

test("a mistake becomes a lesson for that path and no other, and its repeat is merged and counted", async () => {
  const repo = await nodeRepo();
  const answer = (evidence) =>
    call("submit_lessons", {
      mistakes: [{ id: "F1", category: "spec" }],
      lessons: [lesson(ADVICE, { evidence }), lesson("Say that modules export constants.", { document: "AGENTS.md" })],
    });
  const first = await factory.run({
    repo,
    roles: { ...slip, planner: submitPlan([moduleIssue("a")]), scribe: scribe(steps(answer(["F9"]), answer(["F1"]))) },
  });
  const { projectId, runId } = first;
  await sendScribeWhereDue();
  expect(await api.lessons.scribings({ runId })).toEqual([]);

  const before = await first.state();
  await Promise.all([sendScribeWhereDue(0), sendScribeWhereDue(0)]);
  expect(await scribed(runId)).toEqual([
    ["articles", null],
    ["lessons", null],
  ]);
  await sendScribeWhereDue(0);
  await scribed(runId);
  expect(first.requests("scribe")).toHaveLength(3);
  expect(await first.state()).toEqual(before);
  const { spending } = await api.analytics.summary({ projectId });
  expect(spending.role.find(({ name }) => name === "scribe").calls).toBe(3);
  expect(spending.run.map((share) => share.runId)).toEqual([runId]);
  expect((await api.views.runs({ projectId })).items).toHaveLength(1);

  const proposed = await api.lessons.list({ projectId, status: "proposed" });
  expect(proposed.map(({ document }) => document).sort()).toEqual(["AGENTS.md", null]);
  for (const each of proposed) await api.lessons.decide({ projectId, id: each.id, decision: "approved", advice: each });

  const reworded = call("submit_lessons", { lessons: [lesson("As a constant, export the name of the module.")] });
  const second = await factory.run({
    repo,
    roles: { ...slip, planner: submitPlan([moduleIssue("a"), moduleIssue("b")]), scribe: reworded },
  });
  const told = second.requests().filter(({ body }) => JSON.stringify(body).includes(ADVICE));
  expect(new Set(told.map(({ role, issue }) => `${role} ${issue}`))).toEqual(new Set(["coder a"]));
  expect(told[0].prompt).not.toContain("Say that modules");
  expect(second.requests("coder", "b")[0].prompt).toContain("FIRST-ARTICLE");

  await api.lessons.sendScribe({ runId: second.runId });
  expect(await scribed(second.runId)).toEqual([["lessons", null]]);
  expect(await api.lessons.list({ projectId })).toHaveLength(2);
  const learning = await api.lessons.learning({ projectId, days: 3 });
  expect(learning).toMatchObject({
    rate: 0.5,
    categories: [
      { name: "execution", count: 3 },
      { name: "spec", count: 1 },
    ],
    lessons: [{ text: ADVICE, evidence: 2, uses: 2, recurrences: 1 }],
  });
  expect(learning.days[0].rate).toBeNull();

  const read = () =>
    Promise.all([
      api.lessons.learning({ projectId, days: 3 }),
      api.lessons.scribings({}),
      api.articles.list({ projectId }),
      api.analytics.summary({ projectId }),
    ]);
  const live = await read();
  await rebuild();
  expect(await read()).toEqual(live);
});

test("a scribe that fails leaves the run ready and the mistakes classified, and tries again only when asked", async () => {
  let answer = { text: "I would rather not." };
  const coder = byAttempt(
    writeAndSubmit({ ...moduleFiles("a"), "stray.txt": "x" }),
    steps(call("bash", { command: "rm stray.txt" }), writeAndSubmit({})),
  );
  const run = await factory.run({
    repo: await nodeRepo(),
    roles: {
      planner: submitPlan([moduleIssue("a")]),
      coder,
      scribe: ({ tools }) => (tools.includes("submit_articles") ? { status: 401 } : answer),
    },
  });
  const { runId, projectId } = run;
  await api.agents.setScribe({ projectId, on: false });
  await sendScribeWhereDue(0);
  expect(await scribed(runId)).toEqual([]);

  await api.agents.setScribe({ projectId, on: true });
  await sendScribeWhereDue(0);
  expect(await scribed(runId)).toEqual([
    ["articles", expect.stringMatching(/key/i)],
    ["lessons", expect.stringMatching(/without a valid/)],
  ]);
  expect(await run.settled()).toEqual(run.outcome);
  expect(await api.lessons.learning({ projectId })).toMatchObject({
    rate: null,
    categories: [{ name: "contract", count: 2 }],
  });

  answer = call("submit_lessons", { lessons: [] });
  await sendScribeWhereDue(0);
  expect((await scribed(runId))[1]).toEqual(["lessons", expect.stringMatching(/without a valid/)]);
  await api.lessons.sendScribe({ runId });
  expect((await scribed(runId))[1]).toEqual(["lessons", null]);
  expect(await api.lessons.learning({ projectId })).toMatchObject({ rate: 0 });
});
