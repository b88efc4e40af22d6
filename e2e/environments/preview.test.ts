import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { request } from "node:http";
import { buffer } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { submitPlan, writeAndSubmit } from "@/demo/scripted-model/by-role";
import { rootRouter } from "@/server/api/root-router";
import { callerOfLogin } from "@/server/platform/auth/authenticate";
import { prisma } from "@/server/platform/db/prisma";
import { createServerWithPreviews } from "@/server/previews/with-previews";
import { api, useFactory } from "../support/factory";
import { moduleFiles, moduleIssue, NODE_SETTINGS, nodeRepo } from "../support/node-project";
import { addPerson } from "../support/people";
import { countProcesses } from "../support/sandbox-fixture";

const factory = useFactory();
const roles = { planner: submitPlan([moduleIssue("a")]), coder: writeAndSubmit(moduleFiles("a")) };
const NAME = `app-${randomBytes(4).toString("hex")}`;
const APP = `require("node:http").createServer((request, response) => {
  if (request.method === "POST") return request.pipe(response);
  response.setHeader("set-cookie", "cart=1; Domain=localhost; Path=/");
  response.end(require("./src/a.js") + " " + request.headers.cookie);
}).on("upgrade", (_, socket) => {
  socket.write("HTTP/1.1 101 Switching Protocols\\r\\nConnection: upgrade\\r\\nUpgrade: echo\\r\\n\\r\\n");
  socket.pipe(socket);
}).listen(3000);`;

async function runWith(command) {
  const settings = `${NODE_SETTINGS}preview: { run: "${command}", port: 3000 }\n`;
  return factory.run({ repo: await nodeRepo({ "millwright.yml": settings, "app.js": APP }), roles });
}

test("the integration commit's app is served on its own origin, to those who are signed in, until it is stopped", async () => {
  const server = createServerWithPreviews((_, response) => response.end("dashboard")).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const { port } = server.address();
  vi.stubEnv("NEXTAUTH_URL", `http://127.0.0.1:${port}`);
  const send = (address, headers, body) => {
    const { host, pathname, search } = new URL(address);
    const method = body ? "POST" : "GET";
    return request({ host: "127.0.0.1", port, path: pathname + search, method, headers: { host, ...headers } }).end(
      body,
    );
  };
  const visit = async (...args) => {
    const [response] = await once(send(...args), "response");
    return { status: response.statusCode, headers: response.headers, body: await buffer(response) };
  };

  const { runId, projectId } = await runWith(`exec -a ${NAME} node app.js`);
  const { id: userId } = await addPerson({ role: "maintainer", projectIds: [projectId] });
  const login = await prisma().login.create({
    data: { userId, method: "password", userAgent: "", expiresAt: new Date(Date.now() + 3_600_000) },
  });
  const { previews } = rootRouter.createCaller({ caller: await callerOfLogin(login.id) });
  const { key } = await previews.start({ runId });
  const link = await previews.link({ runId, key });
  const { origin, hostname } = new URL(link);
  expect(hostname).toMatch(/^\w{32}\.preview\.localhost$/);
  expect((await visit(`${origin}/api/health`)).status).toBe(401);
  expect(`${(await visit(`http://127.0.0.1:${port}/`)).body}`).toBe("dashboard");

  const [cookie] = (await visit(link)).headers["set-cookie"][0].split(";");
  const page = await visit(origin, { cookie: `${cookie}; cart=1` });
  expect(`${page.body}`).toBe("a cart=1");
  expect(page.headers["set-cookie"]).toEqual(["cart=1; Path=/"]);
  const large = Buffer.concat([randomBytes(500_000), Buffer.alloc(500_000)]);
  expect((await visit(origin, { cookie }, large)).body.equals(large)).toBe(true);
  const [, socket] = await once(send(origin, { cookie, connection: "upgrade", upgrade: "echo" }), "upgrade");
  socket.write("ping");
  expect(`${await once(socket, "data")}`).toBe("ping");
  const another = new URL(await previews.link({ runId, key: "another" })).origin;
  expect((await visit(another, { cookie })).status).toBe(401);

  expect(countProcesses(NAME)).toBe(1);
  await Promise.all([once(socket, "close"), previews.stop({ runId })]);
  await vi.waitUntil(() => countProcesses(NAME) === 0, 30_000);
  await prisma().login.delete({ where: { id: login.id } });
  expect((await visit(origin, { cookie })).status).toBe(401);

  vi.stubEnv("NEXTAUTH_URL", "https://mill.example.com");
  await expect(api.previews.start({ runId })).rejects.toThrow(/Set MILLWRIGHT_PREVIEW_URL/);
  vi.unstubAllEnvs();
});

test("an app that does not start says why", async () => {
  const { runId } = await runWith("node missing.js");
  await expect(api.previews.start({ runId })).rejects.toThrow(/did not start.*Cannot find module/s);
});
