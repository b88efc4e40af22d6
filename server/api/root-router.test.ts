import { expect, test } from "vitest";
import { useDatabase } from "@/e2e/support/database";
import { addPerson, stranger } from "@/e2e/support/people";
import { projectRow, runRow } from "@/e2e/support/projection-rows";
import { rootRouter } from "./root-router";

useDatabase();

// Written out again here, so that a slip in the table fails a test.
const viewer = ["public", "view"];
const member = [...viewer, "file-brief", "comment"];
const maintainer = [...member, "steer", "sign", "waive", "approve", "raise-budget", "curate"];
const admin = [
  ...maintainer,
  "dismiss",
  "manage-agents",
  "manage-projects",
  "manage-models",
  "manage-team",
  "manage-instance",
  "view-audit",
];
const HELD = { viewer, member, maintainer, admin, owner: [...admin, "manage-owners", "purge"] };

const procedures = Object.entries(rootRouter._def.procedures).map(([path, { _def }]) => ({
  path,
  type: _def.type,
  permission: _def.meta?.permission,
}));
const pathsWhere = (wanted) =>
  procedures
    .filter(wanted)
    .map(({ path }) => path)
    .sort();

/** The default input fits no schema, so a call that is let through does little. */
function refusal(api, path, input = Symbol("no input")) {
  const call = path.split(".").reduce((node, key) => node[key], api);
  return call(input).then(
    () => null,
    (error) => error,
  );
}

test("every procedure declares a permission, and only the way in is public", () => {
  expect(pathsWhere(({ permission }) => !HELD.owner.includes(permission))).toEqual([]);
  expect(pathsWhere(({ permission }) => permission === "public")).toEqual([
    "signIn.link",
    "signIn.options",
    "signIn.redeem",
  ]);
});

test("a viewer changes nothing but their own account", () => {
  expect(
    pathsWhere(
      ({ path, type, permission }) => type === "mutation" && permission === "view" && !path.startsWith("account."),
    ),
  ).toEqual([]);
});

test("without a login, every other procedure is refused", async () => {
  for (const path of pathsWhere(({ permission }) => permission !== "public")) {
    expect((await refusal(stranger, path))?.code, path).toBe("UNAUTHORIZED");
  }
});

test.each(Object.keys(HELD))("each procedure lets a %s in or refuses them, as its permission says", async (role) => {
  const { api } = await addPerson({ role });
  for (const { path, permission } of procedures) {
    const code = (await refusal(api, path))?.code;
    expect(code, path).not.toBe("UNAUTHORIZED");
    expect(code === "FORBIDDEN", path).toBe(!HELD[role].includes(permission));
  }
});

test("every procedure refuses an id with a NUL in it, and names the field", async () => {
  const { api } = await addPerson({ role: "owner" });
  const inputs = [{ runId: "a\0" }, { projectId: "\0" }, { projectIds: ["a", "\0"] }, { id: "\0" }, { name: "\0" }];
  for (const path of pathsWhere(({ permission }) => permission !== "public")) {
    for (const input of inputs)
      expect(await refusal(api, path, input), path).toMatchObject({
        code: "BAD_REQUEST",
        message: `${Object.keys(input)[0]} cannot hold a NUL character. Leave it out.`,
      });
  }
});

test("no procedure reaches a project or a run that the person was not given", async () => {
  const [given, other] = await Promise.all([projectRow("given"), projectRow("other")]);
  const [ownRun, otherRun] = await Promise.all([runRow({ projectId: given.id }), runRow({ projectId: other.id })]);
  const { api } = await addPerson({ role: "maintainer", projectIds: [given.id] });
  const hidden = [
    { projectId: other.id },
    { runId: otherRun.id },
    { projectId: given.id, runId: otherRun.id },
    { projectId: [given.id] },
    { runId: "none" },
  ];
  for (const path of pathsWhere(({ permission }) => permission !== "public" && maintainer.includes(permission))) {
    for (const input of hidden)
      expect((await refusal(api, path, input))?.message, path).toMatch(/among those that you can see/);
  }
  expect(await refusal(api, "team.people", { projectId: given.id, runId: ownRun.id })).toBeNull();
});

test("every mutation that saves what was read earlier takes what its caller was shown", () => {
  // These add or remove a whole thing, or name outright the one value that they set.
  const noEarlierRead = `
    account.changePassword account.createToken account.rename account.revokeLogin account.revokeToken
    agents.archive agents.setScribe attachments.add briefs.file briefs.fetch comparisons.start environments.remove
    environments.testConnection forges.disconnect forges.fileIssue forges.makeWebhookSecret health.pause
    lessons.sendScribe models.listUnsaved models.test notifications.add notifications.remove notifications.test previews.start
    previews.stop projects.add projects.archive projects.create recurring.add recurring.delete recurring.pause
    recurring.resume signIn.redeem storage.applyRetention storage.purge team.invite team.resetLink
    team.revokeInvitation environments.addDocsHost environments.testMcpServer checks.start checks.stop`.split(/\s+/);
  // These are decided under their log's lock, which refuses one that no longer fits.
  const isActOnLog = (path) =>
    /^(runs|issues|findings|attended|chats)\.|^plans\.(sign|revise|commitSettings)$/.test(path);
  const takesShown = (path) =>
    rootRouter._def.procedures[path]._def.inputs.some(({ shape }) => shape?.shown && shape.overwrite);
  const mutations = pathsWhere(({ type }) => type === "mutation");
  expect(mutations.filter((path) => !takesShown(path) && !isActOnLog(path) && !noEarlierRead.includes(path))).toEqual(
    [],
  );
});
