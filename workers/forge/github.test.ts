import { expect, test } from "vitest";
import { APP_ID } from "@/e2e/support/forge/start-github";
import { useForge } from "@/e2e/support/forge/use-forge";
import { openForge } from "./forge";

const start = useForge();

test("polling an unchanged list is conditional", async () => {
  const { as, forge, proxy } = await start();
  await as("ada", "POST ~/issues", { title: "One", labels: ["factory"] });
  expect(await forge.issues.listLabelled("factory")).toEqual(await forge.issues.listLabelled("factory"));
  await as("ada", "POST ~/issues", { title: "Two", labels: ["factory"] });
  expect(await forge.issues.listLabelled("factory")).toHaveLength(2);
  expect(proxy.calls.map(({ status }) => status)).toEqual([200, 304, 200]);
});

test("an App writes as itself", async () => {
  const { as, settings, server } = await start();
  const forge = openForge({ ...settings, token: undefined, app: { id: `${APP_ID}`, privateKey: server.appKey } });
  const { number } = await as("ada", "POST ~/issues", { title: "One" });
  for (const body of ["One", "Two"]) await forge.comments.setStatus({ number, body });
  expect(await as("ada", `GET ~/issues/${number}/comments`)).toMatchObject([{ user: { login: "factory[bot]" } }]);
  expect(await forge.checkAccess()).toMatchObject({ login: "factory[bot]" });
  expect(await forge.gitCredentials.token()).toMatch(/^ghs_/);
});

test("a failed Actions job comes with the end of its log (log scripted)", async () => {
  const { as, forge, proxy, withPull } = await start();
  const target = await withPull();
  const run = {
    name: "test",
    head_sha: target.commit,
    status: "completed",
    conclusion: "failure",
    output: { title: "Red", summary: "" },
  };
  await as("bot", "POST ~/check-runs", run);
  proxy.intercept = async (call, forward) => {
    if (call.path.endsWith("/logs")) return new Response(`${"noise\n".repeat(100_000)}not ok 3`);
    if (!call.path.includes("/check-runs")) return forward(call);
    const { check_runs } = await (await forward(call)).json();
    return Response.json({ check_runs: check_runs.map((each) => ({ ...each, app: { slug: "github-actions" } })) });
  };
  const { checks } = await forge.pulls.merge(target);
  expect(checks[0].log).toMatch(/^Red\n\n[\s\S]{51192}not ok 3$/);
});

test("joins a merge queue once, leaves it, and never merges past a protection (both scripted)", async () => {
  const { forge, proxy, withPull } = await start();
  const target = await withPull();
  let rules = [];
  let isInMergeQueue = true;
  proxy.intercept = async (call, forward) => {
    if (call.path.includes("/rules/")) return Response.json(rules);
    if (call.path === "/graphql") return Response.json({ data: { node: { isInMergeQueue } } });
    const reply = await forward({ ...call, headers: { authorization: call.headers.authorization } });
    return /pulls\/\d+$/.test(call.path)
      ? Response.json({ ...(await reply.json()), mergeable_state: "blocked" })
      : reply;
  };
  expect(await forge.pulls.merge(target)).toMatchObject({ outcome: "waiting" });
  rules = [{ type: "merge_queue" }];
  expect(await forge.pulls.merge(target)).toEqual({ outcome: "queued" });
  expect(await forge.pulls.merge({ ...target, queued: true })).toEqual({ outcome: "queued" });
  await forge.pulls.dequeue(target.number);
  isInMergeQueue = false;
  await forge.pulls.dequeue(target.number);
  expect(await forge.pulls.merge({ ...target, queued: true })).toEqual({ outcome: "unqueued" });
  const asked = proxy.calls.filter(({ path }) => path === "/graphql");
  // The description covers REST only.
  for (const call of asked) proxy.calls.splice(proxy.calls.indexOf(call), 1);
  expect(asked.flatMap(({ body }) => body.match(/(en|de)queuePullRequest/g) ?? [])).toEqual([
    "enqueuePullRequest",
    "dequeuePullRequest",
  ]);
  expect(JSON.parse(asked[0].body).variables.head).toBe(target.commit);
});

test("a cancelled check waits for a person, not for time", async () => {
  const { as, forge, withPull } = await start();
  const target = await withPull();
  await as("bot", "POST ~/check-runs", {
    name: "ci",
    head_sha: target.commit,
    status: "completed",
    conclusion: "cancelled",
  });
  expect(await forge.pulls.merge(target)).toEqual({
    outcome: "waiting",
    reason: "Allow these checks, or start them again: ci.",
  });
});
