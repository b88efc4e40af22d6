import { createHash } from "node:crypto";
import { createEmulator } from "emulate";
import { forwardTo, type Handler } from "./start-proxy";

export const APP_ID = 7;

/**
 * Adds what the emulator lacks: commit statuses, conditional requests, GitHub's own word for write access, and refusing
 * an unknown token or a missing branch.
 */
function completed(emulator: Handler, tokens: string[]): Handler {
  const statuses = new Map<string, Map<string, unknown>>();

  const answer: Handler = async (call) => {
    const token = call.headers.authorization?.replace(/^token /, "") ?? "";
    if (!tokens.includes(token) && !/^(ghs_|bearer )/.test(token)) {
      return Response.json({ message: "Bad credentials" }, { status: 401 });
    }
    const [, repository, rest = ""] = /^(\/repos\/[^/]+\/[^/?]+)(.*)/.exec(call.path) ?? [];
    const commit = /^\/(?:statuses\/|commits\/(?=\w+\/status\?))(\w+)/.exec(rest)?.[1];
    if (commit) {
      const known = statuses.get(commit) ?? new Map();
      statuses.set(commit, known);
      if (call.method === "POST") known.set(JSON.parse(call.body).context, JSON.parse(call.body));
      return Response.json({ statuses: [...known.values()] });
    }
    if (call.method === "POST" && rest === "/pulls") {
      const path = `${repository}/branches/${JSON.parse(call.body).head}`;
      const { ok } = await emulator({ ...call, method: "GET", path, body: "" });
      if (!ok) return Response.json({ message: "Validation Failed" }, { status: 422 });
    }
    if (rest.endsWith("/permission")) {
      const reply = await emulator(call);
      return new Response((await reply.text()).replace('"permission":"push"', '"permission":"write"'), reply);
    }
    return emulator(call);
  };

  return async (call) => {
    const reply = await answer(call);
    if (call.method !== "GET" || !reply.ok) return reply;
    const body = await reply.text();
    const etag = `"${createHash("sha1").update(body).digest("hex")}"`;
    if (call.headers["if-none-match"] === etag) return new Response(null, { status: 304 });
    return new Response(body, { headers: { ...Object.fromEntries(reply.headers), etag } });
  };
}

/** An emulated GitHub, where each user's token is `<login>-token`, and an App is installed for the first user. */
export async function startGithub(
  logins: string[],
): Promise<{ handle: Handler; appKey: string; stop(): Promise<void> }> {
  const permissions = { contents: "write", issues: "write", pull_requests: "write", checks: "read", metadata: "read" };
  const installations = [{ installation_id: 70, account: logins[0], repository_selection: "all" }];
  const tokens = Object.fromEntries(logins.map((login) => [`${login}-token`, { login, scopes: ["repo", "user"] }]));
  const emulator = await createEmulator({
    service: "github",
    port: 0,
    seed: {
      tokens,
      github: {
        users: logins.map((login) => ({ login })),
        apps: [{ app_id: APP_ID, slug: "factory", name: "Factory", permissions, installations }],
      },
    },
  });
  return {
    handle: completed(forwardTo(emulator.url.replace("localhost", "127.0.0.1")), Object.keys(tokens)),
    appKey: emulator.generatedSecrets[0]?.value ?? "",
    stop: () => emulator.close(),
  };
}
