import { once } from "node:events";
import { NextRequest } from "next/server";
import { expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { useDatabase } from "@/e2e/support/database";
import { addPerson, local } from "@/e2e/support/people";
import { MillwrightError } from "@/server/core/errors";
import { authenticate } from "../auth/authenticate";
import { holdStream, MAX_STREAMS, RATES, spendCalls } from "../auth/request-rates";
import { serveTrpc } from "./serve-trpc";
import { procedure, router } from "./trpc";

useDatabase();

let streamSignal: AbortSignal;
const sample = router({
  echo: procedure("view")
    .input(z.object({ count: z.number() }))
    .mutation(({ input }) => input),
  refuse: procedure("view").mutation(() => {
    throw new MillwrightError("conflict", "It is signed already.");
  }),
  crash: procedure("view").mutation(() => {
    throw new Error("a table's name");
  }),
  follow: procedure("view").subscription(async function* ({ signal }) {
    streamSignal = signal;
    yield "first";
    await once(signal, "abort");
  }),
});

function send(path, { token, input, headers = {} }) {
  const body = input && JSON.stringify({ json: input });
  const request = new NextRequest(`http://127.0.0.1/api/trpc/${path}`, {
    method: body ? "POST" : "GET",
    body,
    headers: {
      host: "127.0.0.1",
      authorization: `Bearer ${token}`,
      "content-type": "application/json",
      "content-length": String(body?.length),
      ...headers,
    },
  });
  return serveTrpc({ request, router: sample });
}

async function openStream(token) {
  const { body } = await send("follow", { token });
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  while (!(await reader.read()).value.includes("first"));
  return { reader, signal: streamSignal };
}

async function rest({ reader }) {
  const { done, value } = await reader.read();
  return done ? "" : value + (await rest({ reader }));
}

test.each([
  ["refuse", 409, "It is signed already."],
  ["echo", 400, "count: Invalid input: expected number, received undefined"],
  ["crash", 500, "Something went wrong on the server. Try again; its log has the cause."],
])("an error of %s is one message, with no stack", async (path, httpStatus, message) => {
  const response = await send(path, { ...(await addPerson({ role: "viewer" })), input: {} });
  expect(response.status).toBe(httpStatus);
  expect((await response.json()).error.json).toEqual({
    message,
    code: expect.any(Number),
    data: { code: expect.any(String), httpStatus },
  });
});

test.each([
  [{ "sec-fetch-site": "same-origin" }, 200],
  [{ origin: "http://127.0.0.1" }, 200],
  [{ "sec-fetch-site": "same-site" }, 403],
  [{ origin: "http://127.0.0.1:8080" }, 403],
  [{ origin: "null" }, 403],
  [{ "content-length": "17000000" }, 413],
  [{ authorization: "Bearer mw_wrong" }, 401],
])("a POST with %o is answered %i", async (headers, status) => {
  const { token } = await addPerson({ role: "viewer" });
  expect((await send("echo", { token, input: { count: 1 }, headers })).status).toBe(status);
});

test.each([{ kind: "signed-out" }, { kind: "access", access: { role: "member", allProjects: false } }])(
  "a stream is cut on $kind, and other people's stay open",
  async (change) => {
    const [person, bystander] = await Promise.all([addPerson({ role: "member" }), addPerson({ role: "member" })]);
    const kept = await openStream(bystander.token);
    const cut = await openStream(person.token);
    await local.team.update({ id: person.id, change });
    // Without tRPC's closing event, the client connects again.
    expect(await rest(cut)).not.toContain("event: return");
    expect([cut.signal.aborted, kept.signal.aborted]).toEqual([true, false]);
    await kept.reader.cancel();
    await expect.poll(() => kept.signal.aborted).toBe(true);
  },
);

test("a token past its rate is told when to come back, and nobody else is held up", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  const [busy, other] = await Promise.all([addPerson({ role: "viewer" }), addPerson({ role: "viewer" })]);
  const echo = ({ token }) => send("echo", { token, input: { count: 1 } });
  const request = new NextRequest("http://127.0.0.1/", { headers: { authorization: `Bearer ${busy.token}` } });
  spendCalls({ request, ...(await authenticate(request)), calls: RATES.caller - 1 });
  expect((await echo(busy)).status).toBe(200);

  const refused = await echo(busy);
  expect([refused.status, refused.headers.get("retry-after")]).toEqual([429, "60"]);
  expect((await refused.json()).error.json.message).toBe("That is over 12,000 requests a minute. Wait 60 s.");
  expect((await send("follow", busy)).status).toBe(429);
  expect((await echo(other)).status).toBe(200);
  vi.advanceTimersByTime(60_000);
  expect((await echo(busy)).status).toBe(200);
});

test("one stream too many is refused until another closes", async () => {
  const { token } = await addPerson({ role: "viewer" });
  const { caller } = await authenticate(
    new NextRequest("http://127.0.0.1/", { headers: { authorization: `Bearer ${token}` } }),
  );
  for (let open = 1; open < MAX_STREAMS; open++) holdStream({ caller, ended: new AbortController().signal });
  const last = await openStream(token);
  const refused = await send("follow", { token });
  expect([refused.status, refused.headers.get("retry-after")]).toEqual([429, "10"]);
  await last.reader.cancel();
  await expect.poll(() => last.signal.aborted).toBe(true);
  await (await openStream(token)).reader.cancel();
});

test("streams end when the process is told to stop", async () => {
  const stream = await openStream((await addPerson({ role: "viewer" })).token);
  process.emit("SIGINT");
  await rest(stream);
  expect(stream.signal.aborted).toBe(true);
});
