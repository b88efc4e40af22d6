import { expect, test } from "vitest";
import { call } from "@/demo/scripted-model/by-role";
import { scriptedSession } from "@/e2e/support/agent-session";
import { wireRoute } from "@/server/core/agents/wire-route";
import { Journal } from "../journal";
import { openModel } from "../model/open-model";
import { submitReview } from "../roles/reviewer";
import { openToolbox } from "../toolbox";
import { followModelCall, followToolCall } from "./follow-agent";

async function following(reply) {
  const { session, host } = await scriptedSession(() => reply);
  const task = { role: "reviewer", material: [], request: "Review.", workingTools: [], endings: [submitReview] };
  const journal = new Journal(host);
  await journal.begin(session, task);
  const toolbox = openToolbox({ session, task, journal });
  const run = { session, role: task.role, journal, model: await openModel(session.model), task, toolbox };
  const tools = [{ name: "Read", input_schema: { type: "object" } }];
  const request = { messages: [{ role: "user", content: "Hello" }], tools };
  return { run, host, ask: () => followModelCall(run, { route: wireRoute(session.model, "messages"), request }) };
}

test("an outside agent's near-valid ending is the one that is judged", async () => {
  const { run, ask } = await following(call("submit_review", { findings: "[]" }));
  await ask();
  await followToolCall(run, "submit_review", { findings: "[]" });
  expect(await ask()).toEqual({ outcome: { kind: "ended", ending: { findings: [], criteria: [] } } });
});

test("it is given neither a refusal's calls nor output that the server rejected", async () => {
  const refused = await following({ ...call("Read", { path: "a" }), refusal: "Not that." });
  expect(await refused.ask()).toEqual({
    outcome: { kind: "no-verdict", reason: expect.stringContaining("Not that.") },
  });
  const rejected = await following({ status: 500, message: "Failed to parse input at pos 3" });
  expect(await rejected.ask()).toEqual({ restart: true });
  expect(rejected.host.history.at(-1).rejected).toContain("pos 3");
});

test("it is started again to be warned of a loop", async () => {
  const { ask } = await following(call("Read", { path: "a" }));
  for (let round = 0; round < 3; round++) expect(await ask()).toHaveProperty("answer");
  expect(await ask()).toEqual({ restart: true });
});
