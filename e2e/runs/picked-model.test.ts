import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { submitPlan } from "@/demo/scripted-model/by-role";
import { chooseExecutor } from "@/server/models/choose-executor";
import { chooseModel } from "@/server/models/choose-model";
import { pickDefault, renewDefault } from "@/server/models/pick-default";
import { pickedModel } from "@/server/models/picked-model";
import { pool } from "@/server/platform/db/pool";
import { api, useFactory } from "../support/factory";
import { runCli } from "../support/instance";
import { moduleIssue, nodeRepo } from "../support/node-project";

const factory = useFactory();
beforeEach(() => {
  vi.stubEnv("MILLWRIGHT_MODEL", undefined);
  return () => vi.unstubAllEnvs();
});

function giveKey(provider) {
  for (const [name, value] of Object.entries(factory.model().env(provider))) {
    if (name !== "MILLWRIGHT_MODEL") vi.stubEnv(name, value);
  }
}
const listing =
  (...names) =>
  async () =>
    names.map((name) => ({ name, facts: {} }));
const chosen = async (list) => (await chooseModel({ role: "coder", list })).id;

test("workers that pick at once agree, and with no run open the next one follows the list", async () => {
  expect(new Set(await Promise.all([chosen(listing("a")), chosen(listing("b"))])).size).toBe(1);
  expect(await renewDefault(listing("c"))).toBe("anthropic:c");
});

test("beside attended work, a key in the environment starts no pick", async () => {
  await pool().query(`DELETE FROM "Setting" WHERE key = 'picked-model'`);
  vi.stubEnv("MILLWRIGHT_HARNESS", "attended");
  const researcher = () => chooseExecutor({ role: "researcher", builtIn: true, list: listing("scripted") });
  await expect(researcher()).rejects.toThrow(/researcher is never attended/);
  vi.stubEnv("MILLWRIGHT_MODEL", "anthropic");
  expect((await researcher()).model.id).toBe("anthropic:scripted");
});

test("saving refuses a retired name, and warns of one that is not listed", async () => {
  onTestFinished(() => api.models.save({ roles: {} }));
  await expect(api.models.save({ stronger: "anthropic:scripted-old" })).rejects.toThrow(
    /scripted-old is retired\. These exist.*\nNothing was saved/,
  );
  const { warnings } = await api.models.save({ roles: { scribe: "anthropic:scriptd", tester: "deepseek:no-key-yet" } });
  expect(warnings).toEqual([
    expect.stringMatching(/^anthropic:scriptd is not in the list.*first: anthropic:scripted,/),
  ]);
  expect(await api.models.settings()).toMatchObject({ stronger: null, roles: { scribe: "anthropic:scriptd" } });
});

test("doctor fails a key that the provider refuses", async () => {
  const env = { ...factory.model().env(), ANTHROPIC_API_KEY: "a-wrong-key", DATABASE_URL: process.env.DATABASE_URL };
  const { stdout } = await runCli(["doctor"], { home: process.env.MILLWRIGHT_HOME, env });
  expect(stdout).toMatch(/FAIL +model +anthropic refused the key/);
});

test("a run says which model was picked, and keeps it until it is chosen over, retired or loses its key", async () => {
  giveKey("mistral");
  const run = await factory.run({
    repo: await nodeRepo(),
    autoSign: false,
    roles: { planner: submitPlan([moduleIssue("a")]) },
  });
  expect(new Set(run.requests().map(({ provider, model }) => `${provider}:${model}`))).toEqual(
    new Set(["anthropic:scripted"]),
  );
  expect((await api.health.setup()).model).toMatch(
    /picked anthropic:scripted\. It could also use mistral, but anthropic comes first\./,
  );

  expect((await run.state()).modelNote).toMatch(/picked anthropic:scripted\..*To choose another/);
  expect(await api.models.unpriced()).toEqual(["anthropic:scripted"]);

  expect(await renewDefault(listing("scripted-2", "scripted"))).toBe("anthropic:scripted");
  expect(await renewDefault(listing("scripted-2"))).toBe("anthropic:scripted-2");

  vi.stubEnv("MILLWRIGHT_MODEL", "mistral:chosen");
  expect([await chosen(listing("m")), await pickedModel()]).toEqual(["mistral:chosen", null]);
  vi.stubEnv("MILLWRIGHT_MODEL", "mistral");
  expect(await chosen(listing("m"))).toBe("mistral:m");
  vi.stubEnv("MILLWRIGHT_MODEL", undefined);
  expect(await chosen(listing("n"))).toBe("mistral:m");

  vi.stubEnv("MISTRAL_API_KEY", undefined);
  expect(await pickedModel()).toBeNull();
  await pool().query(`INSERT INTO "Worker" VALUES ('other', 'host', 1, '0', now(), now(), 0, 0, 1, '{}')`);
  await expect(pickDefault(listing("n"))).rejects.toThrow(
    /mistral:m was picked for the open runs, but this worker lacks/,
  );
  await pool().query(`DELETE FROM "Worker" WHERE id = 'other'`);
  expect(await chosen(listing("n"))).toBe("anthropic:n");
});
