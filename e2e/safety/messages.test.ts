import { expect, onTestFinished, test, vi } from "vitest";
import { byIssue, call, submitPlan, writeAndSubmit } from "@/demo/scripted-model/by-role";
import { prisma } from "@/server/platform/db/prisma";
import { agentText } from "../support/agent-text";
import { api, useFactory } from "../support/factory";
import { makeRepo } from "../support/git-fixture";

/** What happens just before an issue's work is first committed, which is after its coder's last word. */
const beforeCommit = vi.hoisted(() => new Map());
vi.mock("@/workers/jobs/building/attempt/commit-work", async (original) => {
  const real = await original();
  async function commitWork(bench, key, ...rest) {
    const act = beforeCommit.get(key);
    beforeCommit.delete(key);
    await act?.();
    return real.commitWork(bench, key, ...rest);
  }
  return { ...real, commitWork };
});

const factory = useFactory();
const docsRepo = () =>
  makeRepo({ "millwright.yml": "gates:\n  - name: check\n    run: test -f README.md\n", "README.md": "Hello\n" });
const planOf = (...keys) => submitPlan(keys.map((key) => ({ key, kind: "docs", claims: [`${key}.md`] })));
const latestRunId = async () => (await prisma().run.findFirst({ orderBy: { filedAt: "desc" } })).id;
const giveUp = call("give_up", { reason: "I cannot." });
const heard = ({ messages }) => JSON.stringify(messages).includes("Say colour.");

/** A coder that ends with `ending` until it has heard from a person. `meanwhile` happens during its first call. */
function coder(key, ending, meanwhile) {
  let pending = meanwhile;
  return async (request) => {
    if (heard(request)) return writeAndSubmit({ [`${key}.md`]: "colour\n" });
    const act = pending;
    pending = undefined;
    await act?.();
    return ending ?? writeAndSubmit({ [`${key}.md`]: "color\n" });
  };
}

test("words that come during a coder's last call, or after it, reach a model", async () => {
  const message = (issue) => async () => api.issues.message({ runId: await latestRunId(), issue, text: "Say colour." });
  const guide = (issue) => async () => api.issues.sendBack({ runId: await latestRunId(), issue, text: "Say colour." });
  const coders = {
    "last-call": coder("last-call", null, message("last-call")),
    "giving-up": coder("giving-up", giveUp, message("giving-up")),
    submitted: coder("submitted"),
    "given-up": coder("given-up", giveUp),
    guided: coder("guided", giveUp, guide("guided")),
  };
  for (const issue of ["submitted", "given-up"]) beforeCommit.set(issue, message(issue));
  const keys = Object.keys(coders);
  const run = await factory.start({
    repo: await docsRepo(),
    roles: { planner: planOf(...keys), coder: byIssue(coders) },
  });
  const outcome = await run.settled();

  expect(keys.filter((key) => run.requests("coder", key).some(heard))).toEqual(keys);
  expect(outcome.status).toBe("ready");
  for (const key of keys) expect(await run.show(`${key}.md`), key).toContain("colour");
  const { issues } = await run.state();
  expect([issues["last-call"].attempts.length, issues["giving-up"].attempts.length]).toEqual([1, 1]);
});

test("a message gives a coder on its last turn more, one to a blocked issue is refused, and the planner hears too", async () => {
  const repo = await docsRepo();
  const { projectId } = await api.projects.add({ origin: repo, forRun: true });
  await api.agents.save({ text: agentText("hasty", "Be quick.", "maxTurns: 1\n") });
  await api.agents.cast({ projectId, name: "hasty", as: "coder" });
  const send = async (issue) => api.issues.message({ runId: await latestRunId(), issue, text: "Say colour." });
  async function planner({ prompt }) {
    if (prompt.includes("Add a second page.")) return planOf("a", "b");
    await api.plans.revise({ runId: await latestRunId(), message: "Add a second page." });
    return planOf("a");
  }
  const coders = { a: coder("a", call("glob", { pattern: "*" }), () => send("a")), b: giveUp };
  const run = await factory.start({ repo, roles: { planner, coder: byIssue(coders) } });
  expect((await run.settled()).issues).toMatchObject([
    { key: "a", status: "merged", attempts: 1 },
    { key: "b", status: "blocked" },
  ]);
  await expect(send("b")).rejects.toThrow("b is blocked, so the message was not sent");

  // A mend by hand that waits for its turn is not displaced by later words.
  const address = { runId: run.runId, issue: "b" };
  await api.runs.pause(address);
  await api.issues.mend({ ...address, branch: "mend/b" });
  await expect(api.issues.sendBack({ ...address, text: "Try again." })).rejects.toThrow("mend by hand");
  await expect(send("b")).rejects.toThrow("mend by hand");
  expect((await run.state()).issues.b.mendedOn).toBe("mend/b");
});

test("an attended coder that submits with a message unread gets the message, and keeps the work", async () => {
  await api.harnesses.save({ role: "coder", harness: { kind: "attended" } });
  onTestFinished(() => api.harnesses.save({ role: "coder", harness: null }));
  const run = await factory.start({ repo: await docsRepo(), roles: { planner: planOf("a") } });
  const { runId } = run;
  await run.until(({ issues }) => issues.a?.status === "coding");
  const { work } = await api.attended.take({ runId, context: "main", waitSeconds: 30 });
  const send = (tool, input) => api.attended.useTool({ runId, lease: Number(work.id.split("/")[1]), tool, input });
  await send("write", { path: "a.md", content: "color\n" });
  await api.issues.message({ runId, issue: "a", text: "Say colour." });
  expect(await send("submit_work", { summary: "Done." })).toMatchObject({
    isError: true,
    messages: [expect.stringContaining("Say colour.")],
  });
  await send("write", { path: "a.md", content: "colour\n" });
  await send("submit_work", { summary: "Done." });
  expect((await run.settled()).issues).toMatchObject([{ status: "merged", attempts: 1 }]);
  expect(await run.show("a.md")).toContain("colour");
});
