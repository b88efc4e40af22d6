import { expect, test } from "vitest";
import { submitPlan, writeAndSubmit } from "@/demo/scripted-model/by-role";
import { api, useFactory } from "../support/factory";
import { commitFiles, git } from "../support/git-fixture";
import { moduleFiles, moduleIssue, NODE_SETTINGS, nodeRepo } from "../support/node-project";

const factory = useFactory();
const roles = { planner: submitPlan([moduleIssue("a")]), coder: writeAndSubmit(moduleFiles("a")) };

test("a brief on a base that does not build pays no model, and goes on once the base is mended", async () => {
  const repo = await nodeRepo({ "millwright.yml": `prepare: echo no compiler; exit 1\n${NODE_SETTINGS}` });
  const run = await factory.run({ repo, roles, autoSign: false, settings: { autonomy: { level: "lights-out" } } });
  expect(run.outcome.needs).toMatchObject([{ kind: "question", detail: expect.stringMatching(/no compiler$/) }]);
  expect(run.requests()).toEqual([]);

  await commitFiles(repo, { "millwright.yml": NODE_SETTINGS });
  await api.runs.answer({ runId: run.runId, answer: "Mended." });
  const { integration } = await run.until(({ status }) => status === "merged");
  expect(await git(repo, "rev-parse", "HEAD")).toBe(integration.head);
});

test("a brief beyond the project's limits goes to a person, who can let it through", async () => {
  const run = await factory.run({ repo: await nodeRepo(), roles, autoSign: false, settings: { briefCharacters: 5 } });
  expect(run.outcome.needs).toMatchObject([{ title: "The brief is beyond the project's limits" }]);
  expect(run.requests()).toEqual([]);
  await api.runs.answer({ runId: run.runId, answer: "Go on.", overrule: true });
  expect((await run.settled()).needs).toMatchObject([{ kind: "sign" }]);
});
