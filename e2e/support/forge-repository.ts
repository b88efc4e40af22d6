import { request } from "node:http";
import { type Gitea, startGitea } from "./gitea";
import { moduleFiles, NODE_SETTINGS } from "./node-project";
import { serveOnLoopback } from "./receiver";

/** A repository of `bot`'s on a real Gitea. Ada may write to it; Eve is a stranger. */
export interface ForgeRepository {
  /** Through the relay. */
  origin: string;
  /** `~` in the route stands for the repository. */
  as: Gitea["api"];
  /** Opens an issue, and gives its number. */
  open(author: string, body?: string): Promise<number>;
  label(number: number, name: string, by?: string): Promise<void>;
  unlabel(number: number, name: string): Promise<void>;
  labels(number: number): Promise<string[]>;
  /** What Millwright has written on the issue. */
  said(number: number): Promise<string[]>;
}

export interface TestForge {
  gitea: Gitea;
  token: string;
  /** Every request that git or the API client made, such as "POST /api/v1/repos/bot/repo1/pulls". */
  calls: string[];
  /** Answers in the forge's place. */
  refuse?: (call: string) => { status: number; headers?: Record<string, string> } | undefined;
  /** Runs once the forge has acted, before the caller hears of it. */
  meanwhile?: (call: string) => Promise<void>;
  /** With null, it has no commit. */
  addRepository(files?: Record<string, string> | null): Promise<ForgeRepository>;
  stop(): Promise<void>;
}

async function addRepository(gitea: Gitea, relay: string, name: string): Promise<ForgeRepository> {
  const as: Gitea["api"] = (user, route, body) => gitea.api(user, route.replace("~", `/repos/bot/${name}`), body);
  await as("bot", "POST /user/repos", { name, default_branch: "main" });
  await as("bot", "PUT ~/collaborators/ada", { permission: "write" });
  const held = (number: number): Promise<{ id: number; name: string }[]> => as("bot", `GET ~/issues/${number}/labels`);
  return {
    origin: `${relay}/bot/${name}.git`,
    as,
    open: async (author, body = "Add the module a.") =>
      (await as(author, "POST ~/issues", { title: "Add a", body })).number,
    label: (number, label, by = "ada") => as(by, `POST ~/issues/${number}/labels`, { labels: [label] }),
    async unlabel(number, label) {
      const id = (await held(number)).find((each) => each.name === label)?.id;
      await as("ada", `DELETE ~/issues/${number}/labels/${id}`);
    },
    labels: async (number) => (await held(number)).map((label) => label.name).sort(),
    async said(number) {
      const all: { user: { login: string }; body: string }[] = await as("bot", `GET ~/issues/${number}/comments`);
      return all.filter(({ user }) => user.login === "bot").map(({ body }) => body);
    },
  };
}

/** A real Gitea behind a relay that sees every request, git's too. */
export async function startForge(): Promise<TestForge> {
  const gitea = await startGitea();
  const [token = ""] = await Promise.all(["bot", "ada", "eve"].map(gitea.addUser));
  const relay = await serveOnLoopback((incoming, outgoing) => {
    const { method, url, headers } = incoming;
    const call = `${method} ${url}`;
    forge.calls.push(call);
    const refusal = forge.refuse?.(call);
    if (refusal) return void outgoing.writeHead(refusal.status, refusal.headers).end();
    const relayed = request(gitea.url + url, { method, headers }, async (reply) => {
      const body = Buffer.concat(await reply.toArray().catch(() => []));
      if ((reply.statusCode ?? 500) < 300) await forge.meanwhile?.(call);
      outgoing.writeHead(reply.statusCode ?? 500, reply.headers).end(body);
    });
    incoming.pipe(relayed.on("error", () => outgoing.destroy()));
  });
  let count = 0;
  const forge: TestForge = {
    gitea,
    token,
    calls: [],
    async addRepository(more = {}) {
      const repository = await addRepository(gitea, relay.url, `repo${++count}`);
      const files = Object.entries({ "millwright.yml": NODE_SETTINGS, ...moduleFiles("first"), ...more }).map(
        ([path, text]) => ({ operation: "create", path, content: btoa(text) }),
      );
      if (more) await repository.as("bot", "POST ~/contents", { files, new_branch: "main" });
      return repository;
    },
    async stop() {
      relay.close();
      await gitea.stop();
    },
  };
  return forge;
}
