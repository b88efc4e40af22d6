import { expect, test } from "vitest";
import { submitPlan } from "@/demo/scripted-model/by-role";
import { RATES, spendWebhook } from "@/server/platform/auth/request-rates";
import { api, useFactory } from "../support/factory";
import { moduleIssue, nodeRepo } from "../support/node-project";

const factory = useFactory();
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

test("a brief or a plan past its limit is refused with that limit, and nothing is logged", async () => {
  const run = await factory.run({
    repo: await nodeRepo(),
    autoSign: false,
    roles: { planner: submitPlan([moduleIssue("a")]) },
  });
  const { runId, projectId } = run;
  const [{ draft }] = (await run.state()).plans;
  const [issue] = draft.issues;
  const edit = (issues) => api.plans.edit({ runId, version: 1, draft: { ...draft, issues } });
  const before = await run.events();

  await expect(api.briefs.file({ projectId, brief: "x".repeat(200_001) })).rejects.toThrow("200,000 characters");
  await expect(api.briefs.file({ projectId, brief: "x".repeat(20_001), issue: {} })).rejects.toThrow(/20000.*planner/);
  await expect(edit(times(501, (index) => ({ ...issue, key: `k${index}` })))).rejects.toThrow("at most 500 issues");
  await expect(edit([{ ...issue, claims: times(201, String) }])).rejects.toThrow("at most 200 claims");
  await expect(edit([{ ...issue, criteria: times(51, String) }])).rejects.toThrow("at most 50 criteria");
  await expect(edit([{ ...issue, retires: times(2_001, () => "x".repeat(1_000)) }])).rejects.toThrow("2,000,000");
  const claiming = (index) => ({ ...issue, key: `k${index}`, claims: times(200, (file) => `${index}/${file}.js`) });
  await expect(edit(times(16, claiming))).rejects.toThrow("more than 3,000 claims");
  expect(await run.events()).toEqual(before);
  expect((await api.views.runs({})).items).toHaveLength(1);
});

test("webhooks are counted by the address that the nearest proxy wrote", () => {
  const from = (addresses) =>
    spendWebhook(new Request("http://127.0.0.1/", { headers: { "x-forwarded-for": addresses } }));
  expect(times(RATES.webhook, (index) => from(`${index}, 127.0.0.2`)).filter(Boolean)).toEqual([]);
  const refused = from("127.0.0.2");
  expect([refused.status, Number(refused.headers.get("retry-after")) > 0]).toEqual([429, true]);
  expect(from("127.0.0.3")).toBeNull();
});
