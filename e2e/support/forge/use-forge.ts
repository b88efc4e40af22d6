import { afterAll, afterEach, beforeAll, expect } from "vitest";
import type { ForgeKind } from "@/server/core/forge/locate-forge";
import { type Forge, type ForgeAccess, openForge } from "@/workers/forge/forge";
import type { MergeRequest } from "@/workers/forge/pull-requests";
import { loadOpenapiCheck } from "./check-openapi";
import { startGithub } from "./start-github";
import { type Call, forwardTo, type Handler, type Proxy as RecordingProxy, startProxy } from "./start-proxy";

export const branch = "millwright/run";
export const draft = { branch, base: "main", title: "Add a thing", body: "Evidence" };

const USERS = ["bot", "ada", "eve"];

interface Host {
  url: string;
  // biome-ignore lint/suspicious/noExplicitAny: tests read whatever the API returns
  api(user: string, route: string, body?: unknown): Promise<any>;
  stop(): Promise<void>;
}

interface Gitea extends Host {
  addUser(name: string): Promise<string>;
}

interface Server extends Host {
  tokens: Record<string, string>;
  apiPath: string;
  handle: Handler;
  findFaults?(call: Call): string[];
  sshUrl?: string;
  appKey?: string;
}

/** A new repository of `bot`'s. Ada may write to it; Eve is a stranger. */
interface Scene {
  server: Server;
  proxy: RecordingProxy;
  settings: ForgeAccess;
  forge: Forge;
  /** `~` in the route stands for the repository. */
  as: Host["api"];
  tip(branch: string): Promise<string>;
  commitOn(branch: string, path: string, text?: string): Promise<string>;
  withPull(): Promise<MergeRequest>;
  merged(target: MergeRequest): Promise<void>;
}

async function withUsers(gitea: Gitea): Promise<Server> {
  const tokens = Object.fromEntries(await Promise.all(USERS.map(async (user) => [user, await gitea.addUser(user)])));
  return { ...gitea, tokens, apiPath: "/api/v1", handle: forwardTo(gitea.url) };
}

async function emulatedGithub(): Promise<Server> {
  const [github, findFaults] = await Promise.all([startGithub(USERS), loadOpenapiCheck()]);
  const api: Host["api"] = async (user, route, body) => {
    const [method = "", path = ""] = route.split(" ");
    const headers = { authorization: `token ${user}-token` };
    const reply = await github.handle({ method, path, headers, body: JSON.stringify(body) });
    if (!reply.ok) throw new Error(`${route}: ${await reply.text()}`);
    return reply.json().catch(() => null);
  };
  return { ...github, api, findFaults, url: "https://github.invalid", apiPath: "", tokens: { bot: "bot-token" } };
}

/** Runs a Gitea for the surrounding suite, or else a GitHub whose requests are checked against its OpenAPI description. */
export function useForge(startGitea?: () => Promise<Gitea>): (options?: object) => Promise<Scene> {
  const kind: ForgeKind = startGitea ? "gitea" : "github";
  let server: Server;
  let proxy: RecordingProxy;
  let repositories = 0;

  beforeAll(async () => {
    server = await (startGitea ? startGitea().then(withUsers) : emulatedGithub());
    proxy = await startProxy(server.handle);
  }, 300_000);
  afterEach(() => {
    proxy.intercept = undefined;
    expect(proxy.calls.splice(0).flatMap((call) => server.findFaults?.(call) ?? [])).toEqual([]);
  });
  afterAll(async () => {
    proxy?.stop();
    await server?.stop();
  });

  return async (options) => {
    const name = `repo${++repositories}`;
    const as: Scene["as"] = (user, route, body) => server.api(user, route.replace("~", `/repos/bot/${name}`), body);
    await as("bot", "POST /user/repos", {
      name,
      auto_init: true,
      default_branch: "main",
      readme: "Default",
      ...options,
    });
    await as("bot", "PUT ~/collaborators/ada", { permission: kind === "gitea" ? "write" : "push" });
    const origin = `${server.url}/bot/${name}.git`;
    const settings = { kind, origin, apiUrl: proxy.url + server.apiPath, token: server.tokens.bot };
    const forge = openForge(settings);
    const tip: Scene["tip"] = (ref) => as("bot", `GET ~/branches/${ref}`).then(({ commit }) => commit.sha ?? commit.id);
    const commitOn: Scene["commitOn"] = async (ref, path, text = "text") => {
      const route = `${kind === "gitea" ? "POST" : "PUT"} ~/contents/${path}`;
      return (await as("ada", route, { branch: ref, message: "Add", content: btoa(text) })).commit.sha;
    };
    return {
      server,
      proxy,
      settings,
      forge,
      as,
      tip,
      commitOn,
      async withPull() {
        const baseCommit = await tip("main");
        if (kind === "gitea") await as("bot", "POST ~/branches", { new_branch_name: branch });
        else await as("bot", "POST ~/git/refs", { ref: `refs/heads/${branch}`, sha: baseCommit });
        const commit = await commitOn(branch, "file1");
        return { baseCommit, commit, number: (await forge.pulls.ensure(draft)).number };
      },
      // Gitea works out in the background whether a pull request can merge.
      merged: (target) =>
        expect
          .poll(() => forge.pulls.merge(target), { timeout: 30_000, interval: 200 })
          .toMatchObject({ outcome: "merged" }),
    };
  };
}
