import { expect, test } from "vitest";
import { call, steps, submitPlan, writeAndSubmit } from "@/demo/scripted-model/by-role";
import { rebuild } from "@/server/platform/projections/rebuild";
import { agentText } from "../support/agent-text";
import { api, useFactory } from "../support/factory";
import { moduleFiles, moduleIssue, nodeRepo } from "../support/node-project";

const factory = useFactory();
const textOf = async (name) => (await api.agents.read({ name })).text;
const names = async () => (await api.agents.list()).filter(({ builtIn }) => !builtIn).map(({ name }) => name);

/** Saves as the editor does, from the agent as it stands. */
async function edit(name, text) {
  const { number, text: shown } = await api.agents.read({ name });
  return api.agents.save({ text, basedOn: number, shown: { text: shown } });
}

test("neither an edit nor a new agent takes another agent's name, and an import saves the next version", async () => {
  for (const name of ["ada", "bob", "old"]) await api.agents.save({ text: agentText(name, `I am ${name}.`) });
  await api.agents.archive({ name: "old" });
  for (const name of ["bob", "old"]) {
    const text = agentText(name, "I am ada.");
    await expect(edit("ada", text)).rejects.toThrow(`The name ${name} is taken`);
    await expect(api.agents.save({ text, shown: null })).rejects.toThrow(`The name ${name} is taken`);
  }
  expect([await textOf("ada"), await textOf("bob")]).toEqual([
    agentText("ada", "I am ada."),
    agentText("bob", "I am bob."),
  ]);
  expect(await api.agents.save({ text: agentText("bob", "Imported.") })).toMatchObject({ number: 2 });

  const stale = { name: "bob", number: 1, shown: { text: agentText("bob", "I am bob.") } };
  await api.agents.save({ text: agentText("bob", "Newer.") });
  await expect(api.agents.rollBack({ ...stale, number: 2 })).rejects.toThrow("+ Newer.");
  await api.agents.archive({ name: "bob" });
  await expect(api.agents.save({ text: agentText("bob", "Mine."), shown: stale.shown })).rejects.toThrow("removed it");
  expect(await names()).toEqual(["ada"]);
});

test("a new name renames: the versions, the projects and an open run's plan follow", async () => {
  const repo = await nodeRepo();
  const { projectId } = await api.projects.add({ origin: repo, forRun: true });
  for (const instructions of ["One.", "Two."]) await api.agents.save({ text: agentText("sql", instructions) });
  await api.agents.cast({ projectId, name: "sql", as: "specialist" });
  await api.agents.cast({ projectId, name: "sql", as: "designer" });
  await api.agents.cast({ projectId, name: "sql", as: "extra-reviewer", paths: ["db/**"] });
  const roles = { planner: submitPlan([moduleIssue("a", { agent: "sql" })]), coder: writeAndSubmit(moduleFiles("a")) };
  const run = await factory.run({ repo, roles, autoSign: false });

  await edit("sql", agentText("tables", "Three."));
  expect(await names()).not.toContain("sql");
  await edit("tables", agentText("database", "Four."));
  expect(await api.agents.casting({ projectId })).toMatchObject({
    roles: { designer: "database" },
    specialists: ["database"],
    reviewers: [{ agent: "database", paths: ["db/**"] }],
  });
  await api.plans.sign({ runId: run.runId, version: 1 });
  expect((await run.settled()).status).toBe("ready");
  expect(run.requests("coder")[0].system).toContain("Four.");

  expect(await api.agents.rollBack({ name: "database", number: 1 })).toMatchObject({ name: "database", number: 5 });
  expect((await api.agents.read({ name: "database" })).agent).toMatchObject({ name: "database", instructions: "One." });
  await edit("database", agentText("sql", "Six."));
  const before = await api.agents.get({ name: "sql" });
  expect(before.versions.map(({ agent }) => agent.instructions).join(" ")).toBe("Six. One. Four. Three. Two. One.");
  await rebuild();
  expect(await api.agents.get({ name: "sql" })).toEqual(before);
});

test("the builder makes no card from a text that someone has changed since it read it", async () => {
  await api.agents.save({ text: agentText("busy", "First.") });
  const read = call("read_agent", { name: "busy" });
  const draft = (instructions) => call("submit_agent", { text: agentText("busy", instructions) });
  async function overtaken() {
    await api.agents.save({ text: agentText("busy", "First. Theirs.") });
    return draft("First. Mine.");
  }
  factory.play({ builder: steps(read, overtaken, read, draft("First. Theirs. Mine.")) });
  const { chatId } = await api.chats.send({ chatId: null, text: "Change busy." });
  let card = null;
  for await (const { standing } of await api.chats.watch({ chatId })) {
    card = standing.card;
    if (!standing.busy) break;
  }
  expect(card.text).toBe(agentText("busy", "First. Theirs. Mine."));
});
