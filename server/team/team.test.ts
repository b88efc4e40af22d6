import { beforeEach, expect, test } from "vitest";
import { useDatabase } from "@/e2e/support/database";
import { addPerson, local, stranger } from "@/e2e/support/people";
import { spendTry } from "@/server/platform/auth/rate-limit";
import { prisma } from "@/server/platform/db/prisma";
import { ownerSetupPath } from "./access-links";
import { admitPerson } from "./admit-person";
import { checkPassword, triesKey } from "./check-password";

useDatabase();
beforeEach(async () => {
  await prisma().user.deleteMany();
  await prisma().accessLink.deleteMany();
});

const password = "caf\u00e9 au lait 1";
const redeem = ({ path }, fields = {}) =>
  stranger.signIn.redeem({ token: path.split("/").at(-1), name: "Ada", password, ...fields });
const setRole = (by, { id }, role) => by.api.team.update({ id, change: { kind: "access", access: { role } } });
const succeeded = async (tries) =>
  (await Promise.allSettled(tries)).filter(({ status }) => status === "fulfilled").length;

test("of two owner's links used at once, one makes the owner, and then there are no more", async () => {
  const paths = [await ownerSetupPath(), await ownerSetupPath()];
  expect(await succeeded(paths.map((path, index) => redeem({ path }, { email: `o${index}@example.com` })))).toBe(1);
  expect(await prisma().user.count()).toBe(1);
  expect(await ownerSetupPath()).toBeNull();
});

test("an invitation works once, for its own address and role, and survives a bad try", async () => {
  const link = await local.team.invite({
    email: " Ada@Example.com ",
    role: "member",
    allProjects: false,
    projectIds: ["p"],
  });
  await expect(redeem(link, { password: "short" })).rejects.toThrow("Use a password of at least 10 characters.");
  await expect(redeem(link, { name: undefined })).rejects.toThrow("Enter your name.");
  await redeem(link, { email: "other@example.com" });
  const user = await checkPassword({ email: "ada@example.com", password: password.normalize("NFD") });
  expect(user).toMatchObject({ role: "member", allProjects: false, projectIds: ["p"] });
  await expect(redeem(link)).rejects.toThrow(/used or has expired/);
  await expect(local.team.invite({ email: "ada@example.com", role: "viewer" })).rejects.toThrow(
    /already has an account/,
  );
});

test("a link that is replaced, expired or made by someone since demoted does not work", async () => {
  const admin = await addPerson({ role: "admin" });
  const replaced = await local.team.invite({ email: "a@example.com", role: "admin" });
  const expired = await local.team.invite({ email: "a@example.com", role: "viewer" });
  const orphaned = await admin.inBrowser.team.invite({ email: "b@example.com", role: "admin" });
  await setRole({ api: local }, admin, "member");
  await expect(redeem(replaced)).rejects.toThrow(/used or has expired/);
  await prisma().accessLink.updateMany({ where: { email: "a@example.com" }, data: { expiresAt: new Date(0) } });
  for (const link of [expired, orphaned]) await expect(redeem(link)).rejects.toThrow(/used or has expired/);
});

test("an admin can neither make nor touch an owner", async () => {
  const [owner, admin, member] = await Promise.all(["owner", "admin", "member"].map((role) => addPerson({ role })));
  const earlier = await admin.inBrowser.team.resetLink({ email: member.email });
  await setRole(owner, member, "owner");
  await expect(redeem(earlier)).rejects.toThrow(/used or has expired/);
  for (const act of [
    () => setRole(admin, admin, "owner"),
    () => setRole(admin, owner, "viewer"),
    () => admin.api.team.update({ id: owner.id, change: { kind: "deactivated" } }),
    () => admin.inBrowser.team.resetLink({ email: owner.email }),
    () => admin.inBrowser.team.invite({ email: "new@example.com", role: "owner" }),
  ]) {
    await expect(act()).rejects.toThrow(/Only an owner/);
  }
  expect([(await owner.api.account.me()).role, (await admin.api.account.me()).role]).toEqual(["owner", "admin"]);
});

test("an API token opens no way to sign in, even an owner's", async () => {
  const { api, email } = await addPerson({ role: "owner" });
  for (const act of [
    () => api.team.resetLink({ email }),
    () => api.team.invite({ email: "new@example.com", role: "admin" }),
    () => api.signIn.saveProvider({ kind: "oidc", provider: null }),
    () => api.signIn.saveDomains({ domains: ["example.com"], role: "viewer" }),
  ]) {
    await expect(act()).rejects.toThrow(/An API token cannot/);
  }
});

test("two owners who step down at once leave one", async () => {
  const owners = await Promise.all([addPerson({ role: "owner" }), addPerson({ role: "owner" })]);
  expect(await succeeded(owners.map((owner) => setRole(owner, owner, "admin")))).toBe(1);
});

test("ten wrong passwords lock an address; a reset opens it and ends its tokens", async () => {
  const { email, api } = await addPerson({ role: "member" });
  expect(await succeeded(Array.from({ length: 9 }, () => spendTry({ key: triesKey(email), limit: 8 })))).toBe(8);
  expect(await checkPassword({ email, password: "wrong" })).toBeNull();
  await expect(checkPassword({ email, password })).rejects.toThrow(/Too many tries. Wait 15 min/);
  await redeem(await local.team.resetLink({ email }));
  expect(await checkPassword({ email, password: "wrong" })).toBeNull();
  expect(await checkPassword({ email, password })).toMatchObject({ email });
  await expect(api.account.me()).rejects.toThrow(/Sign in/);
});

test("a limit ends with its window", async () => {
  await prisma().rateLimit.create({ data: { key: "old", count: 99, resetsAt: new Date(0) } });
  await expect(spendTry({ key: "old", limit: 1 })).resolves.toBeUndefined();
});

test("an API token is kept only as a hash, cannot make another, and runs out", async () => {
  const { api, token } = await addPerson({ role: "admin" });
  expect(JSON.stringify(await prisma().apiToken.findMany())).not.toContain(token.slice(3));
  await expect(api.account.createToken({ name: "more" })).rejects.toThrow(/Sign in to the dashboard/);
  await prisma().apiToken.updateMany({ data: { expiresAt: new Date(0) } });
  await expect(api.account.me()).rejects.toThrow(/valid API token/);
});

test("people are listed only to those who share a project with them", async () => {
  const { api } = await addPerson({ role: "viewer", projectIds: ["a"] });
  await Promise.all([addPerson({ role: "member", projectIds: ["b"] }), addPerson({ role: "admin", projectIds: [] })]);
  expect((await api.team.people()).map(({ role }) => role)).toEqual(["admin", "viewer"]);
});

test("a provider's word admits an account, an invitation or an allowed domain, and nobody else", async () => {
  const admit = (subject, ...emails) => admitPerson({ issuer: "https://id.example", subject, emails });
  await local.signIn.saveDomains({ domains: ["@Corp.Example"], role: "viewer" });
  await local.team.invite({ email: "lead@corp.example", role: "maintainer" });
  const known = await addPerson({ role: "admin" });

  expect(await admit("1")).toBe("unverified");
  expect(await admit("1", "x@notcorp.example", "x@sub.corp.example", "x@corp.example.org")).toBe("not-invited");
  expect(await admit("2", "x@home.example", "New@Corp.Example")).toMatchObject({
    email: "new@corp.example",
    role: "viewer",
    allProjects: false,
  });
  expect(await admit("3", "lead@corp.example")).toMatchObject({ role: "maintainer" });
  expect(await admit("4", known.email)).toMatchObject({ id: known.id });
  expect(await admit("4", "renamed@home.example")).toMatchObject({ id: known.id });
  expect(await admit("5", known.email)).toBe("other-identity");
  await local.team.update({ id: known.id, change: { kind: "deactivated" } });
  expect(await admit("4", known.email)).toBe("deactivated");
});

test("a client secret does not follow a provider to another address", async () => {
  const provider = { url: "https://id.example/", label: "SSO", clientId: "mill" };
  await local.signIn.saveProvider({ kind: "oidc", provider, clientSecret: "the-client-secret" });
  await local.signIn.saveProvider({ kind: "oidc", provider: { ...provider, label: "Company" } });
  await expect(
    local.signIn.saveProvider({ kind: "oidc", provider: { ...provider, url: "https://other.example" } }),
  ).rejects.toThrow(/Enter the client secret/);
  expect((await stranger.signIn.options()).providers).toEqual([{ kind: "oidc", label: "Company" }]);
});
