import { randomBytes } from "node:crypto";
import { type BrowserContext, test as base, expect, type Page } from "@playwright/test";
import { createTRPCClient, httpLink, type TRPCClient } from "@trpc/client";
import superjson from "superjson";
import { byRole } from "@/demo/scripted-model/by-role";
import type { Script } from "@/demo/scripted-model/script";
import { startScriptedModel } from "@/demo/scripted-model/start-scripted-model";
import { startInstance, type TestInstance } from "@/e2e/support/instance";
import type { RootRouter } from "@/server/api/root-router";
import type { TeamRole } from "@/server/core/team/permissions";
import { connect } from "@/server/platform/db/pool";

export const PASSWORD = "correct horse battery";
export const OWNER = { name: "Olive Marsh", email: "olive@example.com" };
const NAMES: Record<TeamRole, string> = {
  owner: "Otto Lind",
  admin: "Ada Okafor",
  maintainer: "Maya Chen",
  member: "Milo Reyes",
  viewer: "Vera Novak",
};

export interface Person {
  id: string;
  name: string;
  email: string;
  /** Signed in, and on no page yet. */
  page: Page;
  api: TRPCClient<RootRouter>;
}

interface WorkerFixtures {
  sharedInstance: TestInstance;
}

interface TestFixtures {
  /** `play` sets the script that answers from then on. */
  model: Awaited<ReturnType<typeof startScriptedModel>> & { play(script: Script): void };
  /** It has default settings and no open run, but may hold the projects, people and agents of other journeys. */
  instance: TestInstance;
  /** Opens a browser of its own, signed out. The test fails if a page throws, breaks its policy or reaches off this machine. */
  visitor(): Promise<Page>;
  /** With the scripted model connected. */
  owner: Person;
  join(role: TeamRole, options?: { projectIds?: string[] }): Promise<Person>;
}

export function apiClient(url: string, headers: Record<string, string> = {}): TRPCClient<RootRouter> {
  return createTRPCClient<RootRouter>({
    links: [httpLink({ url: `${url}/api/trpc`, transformer: superjson, headers })],
  });
}

export async function signIn({ page, url, email }: { page: Page; url: string; email: string }): Promise<Person> {
  const { csrfToken } = await (await page.request.get("/api/auth/csrf")).json();
  await page.request.post("/api/auth/callback/password", {
    form: { csrfToken, email, password: PASSWORD, json: "true" },
  });
  const cookies = await page.context().cookies();
  const api = apiClient(url, { cookie: cookies.map(({ name, value }) => `${name}=${value}`).join("; ") });
  const { id, name } = await api.account.me.query();
  return { id, name, email, page, api };
}

const tokenOf = (link: string | null): string => link?.split("/").at(-1) ?? "";

/** Stops what a journey left running, and puts every setting of the instance back to its default. */
async function reset({ api }: Person, instance: TestInstance): Promise<void> {
  const open = (await api.views.runs.query({})).items.filter(({ status }) => !["merged", "cancelled"].includes(status));
  // A comparison's runs end as "ready", and refuse this.
  await Promise.allSettled(open.map(({ id }) => api.runs.cancel.mutate({ runId: id })));
  // The instance reads its settings again when the next journey's owner connects the model.
  const database = await connect(String(instance.env.DATABASE_URL));
  await database.query(`DELETE FROM "Setting"`).finally(() => database.end());
}

/** A test can ask for this in place of the shared instance, at the cost of several seconds. */
export async function useNewInstance(
  use: (instance: TestInstance) => Promise<void>,
  env?: Record<string, string>,
): Promise<void> {
  const instance = await startInstance({ env });
  await use(instance);
  await instance.stop();
}

export const test = base.extend<TestFixtures, WorkerFixtures>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  sharedInstance: [({}, use) => useNewInstance(use), { scope: "worker", timeout: 120_000 }],
  instance: ({ sharedInstance }, use) => use(sharedInstance),
  // biome-ignore lint/correctness/noEmptyPattern: as above
  async model({}, use) {
    let script = byRole({});
    const model = await startScriptedModel((request) => (request.role === "key-test" ? byRole({}) : script)(request));
    await use(Object.assign(model, { play: (next: Script) => (script = next) }));
    await model.close();
  },
  async visitor({ browser, instance }, use) {
    const contexts: BrowserContext[] = [];
    const problems: string[] = [];
    await use(async () => {
      const context = await browser.newContext({ baseURL: instance.url });
      contexts.push(context);
      context.on("weberror", (error) => problems.push(String(error.error().stack)));
      context.on("console", (line) => line.text().includes("Content Security Policy") && problems.push(line.text()));
      context.on(
        "request",
        (request) =>
          /^https?:\/\/(?!127\.0\.0\.1|\w+\.preview\.localhost:)/.test(request.url()) && problems.push(request.url()),
      );
      return context.newPage();
    });
    await Promise.all(contexts.map((context) => context.close()));
    expect(problems).toEqual([]);
  },
  async owner({ visitor, instance, model }, use) {
    const { url, setupUrl } = instance;
    const { signIn: entry } = apiClient(url);
    if (!(await entry.options.query()).hasOwner)
      await entry.redeem.mutate({ token: tokenOf(setupUrl), ...OWNER, password: PASSWORD });
    const owner = await signIn({ page: await visitor(), url, email: OWNER.email });
    const { id, apiKey, baseUrl = null } = model.access("anthropic");
    await owner.api.models.connect.mutate({ provider: "anthropic", baseUrl, apiKey });
    await owner.api.models.save.mutate({ default: id });
    await use(owner);
    await reset(owner, instance);
  },
  async join({ owner, visitor, instance: { url } }, use) {
    await use(async (role, { projectIds } = {}) => {
      const email = `${role}-${randomBytes(2).toString("hex")}@example.com`;
      const { path } = await owner.api.team.invite.mutate({ email, role, allProjects: !projectIds, projectIds });
      await apiClient(url).signIn.redeem.mutate({ token: tokenOf(path), name: NAMES[role], password: PASSWORD });
      return signIn({ page: await visitor(), url, email });
    });
  },
});

export { expect };
