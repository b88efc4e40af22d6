import { expect, test } from "vitest";
import { submitPlan } from "@/demo/scripted-model/by-role";
import { addFirstArticles } from "@/server/articles/save-article";
import { modelAccess } from "@/server/models/model-access";
import { prisma } from "@/server/platform/db/prisma";
import { changeLibrary } from "@/server/platform/log/change-library";
import { agentText } from "../support/agent-text";
import { api, useFactory } from "../support/factory";
import { moduleIssue, nodeRepo } from "../support/node-project";
import { addPerson } from "../support/people";

const factory = useFactory();
const newProject = async () => (await api.projects.add({ origin: await nodeRepo() })).projectId;
const settingsOf = async (projectId) => (await api.projects.get({ projectId })).settings;
const price = (usd) => ({ inputPerMillion: usd, outputPerMillion: usd });

/** The refusal's message, and the word that lets the same save replace what the message describes. */
async function refusal(saving) {
  const error = await saving.then(
    () => null,
    (thrown) => thrown,
  );
  expect(error?.code).toBe("CONFLICT");
  return { message: error.message, overwrite: error.cause.overwrite };
}

test("a stale page keeps a colleague's rule and host, in the project and in its open run, and edits of a plan add up", async () => {
  const planner = submitPlan([moduleIssue("a"), moduleIssue("b")]);
  const run = await factory.run({ repo: await nodeRepo(), roles: { planner }, autoSign: false });
  const { projectId, runId } = run;
  const shown = { settings: await settingsOf(projectId) };
  await api.projects.update({
    projectId,
    settings: { secondApprover: true, allowedHosts: ["b.example"], runTokens: 900_000 },
  });
  const rules = { secondApprover: false, waitForAccepted: false, allowedHosts: ["a.example"] };
  await api.projects.update({ projectId, shown, settings: rules });
  const both = { secondApprover: true, allowedHosts: ["b.example", "a.example"] };
  expect([await settingsOf(projectId), (await run.state()).policy]).toMatchObject([both, both]);

  const mine = { projectId, shown, settings: { runTokens: 700_000 } };
  const { message, overwrite } = await refusal(api.projects.update(mine));
  expect(message).toContain("Run tokens: they set it to 900,000. Yours is 700,000.");
  await api.projects.update({ ...mine, overwrite });
  expect(await settingsOf(projectId)).toMatchObject({ ...both, runTokens: 700_000 });

  const hosts = ["c.example", "d.example", "e.example", "f.example"];
  await Promise.all(hosts.map((host) => api.projects.update({ projectId, shown, settings: { allowedHosts: [host] } })));
  expect((await run.state()).policy.allowedHosts.toSorted()).toEqual(["a.example", "b.example", ...hosts]);

  const [{ draft }] = (await run.state()).plans;
  const retitle = (key, title) => {
    const issues = draft.issues.map((each) => (each.key === key ? { ...each, title } : each));
    return api.plans.edit({ runId, version: 1, shown: draft, draft: { ...draft, issues } });
  };
  await retitle("a", "Theirs");
  await retitle("b", "Mine");
  expect((await refusal(retitle("a", "Mine too"))).message).toContain('to "Theirs"');
  expect((await run.state()).plans.at(-1).draft.issues.map(({ title }) => title)).toEqual(["Theirs", "Mine"]);
});

test("a partial update without `shown` leaves the other fields as they are", async () => {
  const projectId = await newProject();
  await api.projects.update({ projectId, settings: { autonomy: { level: "sign", sensitivePaths: ["keys/**"] } } });
  await api.projects.update({ projectId, settings: { autonomy: { mergeLines: 9 } } });
  expect((await settingsOf(projectId)).autonomy).toMatchObject({
    level: "sign",
    sensitivePaths: ["keys/**"],
    mergeLines: 9,
  });

  const { id } = await addPerson({ role: "viewer", projectIds: [projectId] });
  await api.team.update({ id, change: { kind: "access", access: { role: "member" } } });
  expect(await prisma().user.findUnique({ where: { id } })).toMatchObject({
    role: "member",
    allProjects: false,
    projectIds: [projectId],
  });

  const { signIn } = (await addPerson({ role: "owner" })).inBrowser;
  await signIn.saveDomains({ domains: ["example.com"] });
  await signIn.saveDomains({ role: "member" });
  expect((await signIn.settings()).allowed).toEqual({ domains: ["example.com"], role: "member", allProjects: false });
});

test("saves of the instance's settings at the same instant all take effect", async () => {
  const shown = await api.models.settings();
  await Promise.all([
    api.models.save({ shown, prices: { "openai:a": price(1) } }),
    api.models.save({ shown, prices: { "openai:b": price(2) } }),
    api.models.save({ stronger: "openai:strong" }),
    api.storage.saveRetention({ gateOutput: 3 }),
    api.storage.saveRetention({ toolOutput: 4 }),
    api.harnesses.save({ role: "tester", harness: { kind: "codex" } }),
    api.harnesses.save({ role: "triager", harness: { kind: "built-in" } }),
  ]);
  expect(await api.models.settings()).toMatchObject({
    prices: { "openai:a": price(1), "openai:b": price(2) },
    stronger: "openai:strong",
  });
  expect(await api.storage.retention()).toMatchObject({ gateOutput: 3, toolOutput: 4 });
  expect((await api.harnesses.list()).filter(({ saved }) => saved)).toHaveLength(2);
  await refusal(api.models.save({ shown, prices: { "openai:a": price(5) } }));
  await refusal(api.harnesses.save({ role: "tester", shown: { harness: null }, harness: { kind: "attended" } }));
});

test("a stale page neither undoes an edit of a lesson nor brings back one that was rejected", async () => {
  const projectId = await newProject();
  const advice = { text: "Round money once.", roles: ["coder"], paths: [] };
  const shown = { ...advice, status: "proposed" };
  const rest = { category: "execution", document: null, decided: null, approvedAt: null, evidence: 1, at: 1 };
  const lesson = (id) => ({ type: "lesson.distilled", data: { ...shown, ...rest, id, projectId } });
  await changeLibrary(async () => [lesson("edited"), lesson("rejected")]);
  const decide = (id, decision, change) =>
    api.lessons.decide({ projectId, id, decision, shown, advice: { ...advice, ...change } });

  await decide("edited", "edited", { text: "Round money last." });
  await decide("edited", "edited", { paths: ["src/**"] });
  expect((await refusal(decide("edited", "approved"))).message).toContain("Round money last.");
  await decide("rejected", "rejected");
  await refusal(decide("rejected", "approved"));
  expect(await api.lessons.list({ projectId })).toMatchObject([
    { text: "Round money last.", paths: ["src/**"], status: "proposed", edited: true },
    { status: "rejected" },
  ]);
});

test("edits of a recurring brief and of an article add up, and what was removed stays removed", async () => {
  const projectId = await newProject();
  const wording = { title: "Tidy", brief: "Tidy up.", schedule: "0 9 * * 1", timeZone: "UTC" };
  const { id } = await api.recurring.add({ projectId, ...wording });
  await api.recurring.edit({ id, ...wording, brief: "Tidy up, gently.", shown: wording });
  await api.recurring.edit({ id, ...wording, schedule: "0 9 * * 2", shown: wording });
  expect(await api.recurring.get({ id })).toMatchObject({ brief: "Tidy up, gently.", cron: "0 9 * * 2" });

  const shown = { slug: "money", kind: "reference", title: "Money", text: "In cents.", paths: ["src/**"] };
  const save = (change) => api.articles.save({ projectId, shown, article: { ...shown, ...change } });
  await api.articles.save({ projectId, article: shown, basedOn: 0 });
  await refusal(api.articles.save({ projectId, article: { ...shown, text: "Mine." }, shown: null }));
  await save({ text: "In whole cents." });
  await save({ title: "Amounts" });
  expect(await api.articles.list({ projectId })).toMatchObject([{ title: "Amounts", text: "In whole cents." }]);
  await refusal(api.articles.remove({ projectId, slug: "money", shown }));
  await api.articles.remove({ projectId, slug: "money" });
  await refusal(save({ title: "Back" }));
  await addFirstArticles({ projectId, drafts: [shown] });
  expect(await api.articles.list({ projectId })).toEqual([]);
});

test("two people who fill the same place do not overwrite each other", async () => {
  const projectId = await newProject();
  const { environment } = await settingsOf(projectId);
  const setSecret = (value, more) =>
    api.environments.setSecret({ projectId, name: "KEY", value, shown: environment, ...more });
  await setSecret("their-dummy-value-1");
  const { overwrite } = await refusal(setSecret("my-dummy-value-2"));
  await setSecret("my-dummy-value-2", { overwrite });

  const assignments = await api.agents.casting({ projectId });
  for (const name of ["theirs", "mine"]) await api.agents.save({ text: agentText(name, "Work.") });
  await api.agents.cast({ projectId, name: "theirs", as: "coder", shown: assignments });
  await refusal(api.agents.cast({ projectId, name: "mine", as: "coder", shown: assignments }));
  await api.agents.cast({ projectId, name: "mine", as: "tester", shown: assignments });
  expect((await api.agents.casting({ projectId })).roles).toEqual({ coder: "theirs", tester: "mine" });
});

test("a stale page gives back no access, and sends no secret to a colleague's new address", async () => {
  const { id } = await addPerson({ role: "maintainer", projectIds: ["a", "b"] });
  const shown = { role: "maintainer", allProjects: false, projectIds: ["a", "b"] };
  const update = (change) =>
    api.team.update({ id, shown, change: { kind: "access", access: { ...shown, ...change } } });
  await update({ role: "viewer", projectIds: ["a"] });
  await update({ projectIds: ["a", "b", "c"] });
  expect(await prisma().user.findUnique({ where: { id } })).toMatchObject({ role: "viewer", projectIds: ["a", "c"] });

  const { signIn } = (await addPerson({ role: "owner" })).inBrowser;
  const provider = { url: "https://one.example", label: "SSO", clientId: "mill" };
  const save = (change, more) => signIn.saveProvider({ kind: "oidc", provider: { ...provider, ...change }, ...more });
  await save({}, { clientSecret: "dummy-secret-1" });
  await save({ url: "https://two.example" }, { clientSecret: "dummy-secret-2" });
  await refusal(save({}, { clientSecret: "dummy-secret-3", shown: provider }));
  await signIn.saveProvider({ kind: "oidc", provider: null });
  await refusal(save({}, { clientSecret: "dummy-secret-3", shown: provider }));
  expect((await signIn.settings()).oidc).toBeNull();
});

test("a provider's key and address are saved only if the test works", async () => {
  const working = factory.model().access("openai");
  const connect = (change) => api.models.connect({ provider: "openai", ...working, testWith: working.id, ...change });
  factory.play({});
  await connect({});
  const secrets = await prisma().secret.count();
  factory.play({ "key-test": { status: 401 } });
  await expect(connect({ apiKey: "a-mistyped-dummy-key" })).rejects.toThrow("Nothing was saved");
  factory.play({ "key-test": { text: "OK" } });
  await expect(connect({})).rejects.toThrow(/cannot call tools.*Nothing was saved/s);
  await expect(connect({ baseUrl: `${working.baseUrl}/elsewhere` })).rejects.toThrow("Nothing was saved");
  expect(await modelAccess(working.id)).toEqual({ id: working.id, apiKey: working.apiKey, baseUrl: working.baseUrl });
  expect(await prisma().secret.count()).toBe(secrets);
});
