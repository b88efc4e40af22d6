import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { startProxy } from "@/e2e/support/forge/start-proxy";
import { probeOrigin } from "@/workers/git/connect-remote";
import { openForge } from "./forge";
import { retryTimeOf } from "./forge-errors";

const NOW = 1_800_000_000_000;
afterEach(() => vi.useRealTimers());

async function answering(handler) {
  const proxy = await startProxy(async (call) => handler(call));
  onTestFinished(proxy.stop);
  return {
    proxy,
    forge: openForge({ kind: "github", origin: "git@host:a/b.git", apiUrl: proxy.url, token: "s3cret" }),
  };
}

test.each([
  [403, { "x-ratelimit-remaining": "0", "x-ratelimit-reset": `${NOW / 1000 + 900}` }, "API rate limit exceeded", 900],
  [403, { "x-ratelimit-remaining": "12" }, "You have exceeded a secondary rate limit", 60],
  [429, { "retry-after": "7" }, "Slow down", 7],
])("after a %i %j, nothing is sent until the limit ends", async (status, headers, message, seconds) => {
  vi.useFakeTimers({ now: NOW, toFake: ["Date"] });
  const { proxy, forge } = await answering(() => Response.json({ message }, { status, headers }));
  for (const _ of [1, 2]) expect(await forge.dialect.canWrite("ada").catch(retryTimeOf)).toBe(NOW + seconds * 1000);
  expect(proxy.calls).toHaveLength(1);

  vi.setSystemTime(NOW + seconds * 1000);
  proxy.intercept = async () => Response.json({ permission: "write" });
  expect(await forge.dialect.canWrite("ada")).toBe(true);
});

test.each([
  [() => new Response("<html>Bad gateway</html>", { status: 502 }), /answered 502 to GET \S+\. Try again/],
  [() => new Response("<html>Sign in</html>"), /unexpected reply/],
  [
    ({ method }) => (method === "GET" ? Response.json({ statuses: [] }) : Response.redirect("http://127.0.0.1/", 301)),
    /has moved/,
  ],
])("a reply that is not the forge's is no success %#", async (handler, message) => {
  const { forge } = await answering(handler);
  await expect(forge.pulls.setStatus({ commit: "c", state: "success", description: "" })).rejects.toThrow(message);
});

test("a token goes to its own host only, from the API and from git", async () => {
  const { proxy: elsewhere } = await answering(
    () => new Response("", { status: 401, headers: { "www-authenticate": "Basic" } }),
  );
  const { proxy, forge } = await answering(({ path }) => Response.redirect(elsewhere.url + path, 302));
  await expect(forge.issues.read(1)).rejects.toThrow();
  await expect(probeOrigin({ origin: `${proxy.url}/a/b`, credentials: forge.gitCredentials })).rejects.toThrow(
    /credentials/,
  );
  expect(elsewhere.calls.map(({ headers }) => headers.authorization)).toEqual([undefined, undefined]);
});

test("a server that is down, a bad token and a bad key are named", async () => {
  const { proxy, forge } = await answering(() => Response.error());
  proxy.stop();
  await expect(forge.issues.read(1)).rejects.toThrow(/Could not reach/);
  await expect(probeOrigin({ origin: `${proxy.url}/a/b` })).rejects.toThrow(/Could not reach/);
  const settings = { kind: "github", origin: "https://host/a/b" };
  expect(() => openForge({ ...settings, token: "a\nb" })).toThrow(/GITHUB_TOKEN/);
  expect(() => openForge({ ...settings, app: { id: "1", privateKey: "nope" } })).toThrow(/whole .pem file/);
});
