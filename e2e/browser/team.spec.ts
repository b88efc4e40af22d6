import { makeRepo } from "@/e2e/support/git-fixture";
import { runCli } from "@/e2e/support/instance";
import { press, row, submit } from "./support/actions";
import { apiClient, expect, PASSWORD, test } from "./support/fixtures";
import { CLIENT, startGitHubStandIn, startOidcServer } from "./support/identity-servers";
import { inspect } from "./support/inspect";

test("someone is invited to one project, sees only that, and is deactivated", async ({ owner, visitor }) => {
  const add = async (name) => owner.api.projects.add.mutate({ name, origin: await makeRepo({ "README.md": name }) });
  const [, hidden] = await Promise.all([add("storefront"), add("payroll")]);
  const { page } = owner;
  await page.goto("/settings/team");
  await press(page, "Invite");
  await page.getByRole("switch", { name: "All projects" }).click();
  await page.getByRole("checkbox", { name: "storefront" }).click();
  await inspect(page, "invite");
  await submit(page.getByRole("dialog"), { "E-mail": "Nina@Example.com" }, "Create link");
  const link = await page.getByLabel("Invitation link").inputValue();

  const nina = await visitor();
  await nina.goto(link);
  await submit(nina, { Name: "Nina Park", Password: PASSWORD }, "Create account");
  await nina.getByRole("link", { name: "Projects", exact: true }).click();
  await expect(nina.getByRole("main").getByRole("listitem")).toHaveText([/storefront/]);
  await expect(nina.getByRole("button", { name: "Add project" })).toHaveCount(0);
  await nina.goto(`/projects/${hidden.projectId}`);
  await expect(nina.getByText("There is no such project among those that you can see")).toBeVisible();
  await nina.goto("/settings/team");
  await expect(nina.getByText("This needs the admin role, and yours is member")).toBeVisible();

  await nina.getByRole("link", { name: "Runs", exact: true }).click();
  await page.reload();
  await expect(row(page, "nina@example.com")).toContainText("1 project");
  await inspect(page, "team");
  await press(page, "Manage Nina Park");
  await page.getByRole("menuitem", { name: "Deactivate" }).click();
  await press(page.getByRole("dialog"), "Deactivate");
  await expect(row(page, "nina@example.com")).toContainText("Deactivated");
  await expect(nina).toHaveURL("/login?next=%2Fruns");
  await submit(nina, { "E-mail": "nina@example.com", Password: PASSWORD }, "Sign in");
  await expect(nina.getByText("Wrong e-mail address or password.")).toBeVisible();
  await inspect(nina, "login");
});

test("a person manages their tokens and logins, and gets back in with a reset link", async ({
  owner,
  join,
  visitor,
  instance,
}) => {
  const { page: first, email } = await join("viewer");
  const page = await visitor();
  await page.goto("/settings");
  await submit(page, { "E-mail": email.toUpperCase(), Password: PASSWORD }, "Sign in");

  await press(page, "New token");
  await submit(page.getByRole("dialog"), { Name: "Prometheus" }, "Create token");
  const token = await page.getByRole("textbox", { name: "API token" }).inputValue();
  await page.keyboard.press("Escape");
  const headers = { authorization: `Bearer ${token}` };
  expect((await apiClient(instance.url, headers).account.me.query()).role).toBe("viewer");
  expect(await (await fetch(`${instance.url}/api/metrics`, { headers })).text()).toContain("\nmillwright_workers 1\n");
  // Its own home and database are empty, so only the instance can refuse a viewer.
  const remote = { env: { MILLWRIGHT_URL: instance.url, MILLWRIGHT_TOKEN: token } };
  expect(await runCli(["status"], remote)).toMatchObject({ exitCode: 0 });
  expect(await runCli(["checkout", "any-run", "any-issue"], remote)).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("and yours is viewer"),
  });
  await inspect(page, "account");
  await press(page, "Revoke");
  await press(page, "Revoke token");
  await expect(page.getByText("You have no API tokens.")).toBeVisible();
  expect((await fetch(`${instance.url}/api/metrics`, { headers })).status).toBe(401);

  await press(page.getByRole("main"), "Sign out");
  await expect(page.getByText("That browser is signed out")).toBeVisible();
  await first.goto("/");
  await expect(first).toHaveURL("/login");

  await press(page, "Change password");
  await submit(
    page.getByRole("dialog"),
    { "Current password": PASSWORD, "New password": "soon forgotten" },
    "Change password",
  );
  await expect(page.getByText("Password changed")).toBeVisible();
  await submit(first, { "E-mail": email, Password: PASSWORD }, "Sign in");
  await expect(first.getByText("Wrong e-mail address or password.")).toBeVisible();

  await owner.page.goto("/settings/team");
  await press(row(owner.page, email), "Manage Vera Novak");
  await owner.page.getByRole("menuitem", { name: "Make a reset link" }).click();
  await first.goto(await owner.page.getByRole("textbox", { name: "Reset link" }).inputValue());
  await submit(first, { Password: "another long password" }, "Set password");
  await first.getByRole("button", { name: "Vera Novak" }).click();
  const cookies = await first.context().cookies();
  await first.getByRole("menuitem", { name: "Sign out" }).click();
  await expect(first).toHaveURL("/login");
  // A copy of the cookie is no good after signing out, and the reset ended the other login.
  await first.context().addCookies(cookies);
  for (const each of [first, page]) expect((await each.request.get("/api/trpc/account.me")).status()).toBe(401);
});

test("OIDC and GitHub admit a verified, allowed address and no other", async ({ owner, visitor, instance }) => {
  const oidc = await startOidcServer(`${instance.url}/api/auth/callback/oidc`);
  const github = await startGitHubStandIn([
    { email: owner.email, verified: false, primary: true },
    { email: "gita@corp.example", verified: true, primary: false },
  ]);
  await owner.page.goto("/settings/sign-in");
  await press(row(owner.page, "OpenID Connect"), "Set up");
  await submit(
    owner.page.getByRole("dialog"),
    { Issuer: oidc.url, "Client ID": CLIENT.id, "Client secret": CLIENT.secret },
    "Save",
  );
  await expect(owner.page.getByRole("dialog")).toHaveCount(0);
  await submit(owner.page, { Domains: "corp.example" }, "Save domains");
  await expect(owner.page.getByText("Domains saved")).toBeVisible();
  await inspect(owner.page, "sign-in-settings");
  await owner.api.signIn.saveProvider.mutate({
    kind: "github",
    provider: { url: github.url, label: "GitHub", clientId: CLIENT.id },
    clientSecret: CLIENT.secret,
  });

  for (const [provider, person, outcome] of [
    ["single sign-on", { email: "sam@elsewhere.example" }, "has no invitation here"],
    ["single sign-on", { email: owner.email, email_verified: false }, "has not verified"],
    ["single sign-on", { email: "sam@corp.example", email_verified: true }, "Sam Singleviewer"],
    ["GitHub", {}, "gitaviewer"],
  ]) {
    Object.assign(oidc.person, person);
    const page = await visitor();
    await page.goto("/login");
    await press(page, `Continue with ${provider}`);
    await expect(page.locator("body")).toContainText(outcome);
    await page.close();
  }
  oidc.close();
  github.close();
});
