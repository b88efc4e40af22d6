import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { Agent, createServer } from "node:http";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { buffer, text } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { tempDir } from "@/e2e/support/git-fixture";
import { removeContainers } from "./container";
import { connectEngine, splitStreams } from "./engine";
import { findImage } from "./find-image";

afterEach(() => vi.unstubAllEnvs());

async function serve(address, answer) {
  const server = createServer((request, response) => answer(response, request)).listen(address);
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return server.address();
}

const serveEngine = (answer) => serve(join(tempDir(), "engine.sock"), answer);
const askVersion = async (socket) => (await connectEngine(socket)).version();

test("only the given socket is reached, whatever DOCKER_HOST or a redirect names", async () => {
  const elsewhere = vi.fn((response) => response.end("{}"));
  const { port } = await serve({ host: "127.0.0.1", port: 0 }, elsewhere);
  vi.stubEnv("DOCKER_HOST", `tcp://127.0.0.1:${port}`);
  vi.stubEnv("DOCKER_TLS_VERIFY", "1");
  expect(await askVersion(await serveEngine((response) => response.end('{"Version":"1"}')))).toEqual({ Version: "1" });

  const location = `http://127.0.0.1:${port}/version`;
  const redirecting = await serveEngine((response) => response.writeHead(307, { location }).end());
  await expect(askVersion(redirecting)).rejects.toThrow(/did not answer.*redirects/);
  expect(elsewhere).not.toHaveBeenCalled();
});

test("an engine that is down, or that refuses, is explained", async () => {
  await expect(askVersion(join(tempDir(), "none.sock"))).rejects.toThrow(/did not answer.*Start Docker or Podman/);
  const refusing = await serveEngine((response) => response.writeHead(500).end('{"message":"out of space"}'));
  await expect(askVersion(refusing)).rejects.toThrow(/The container engine refused: out of space$/);
});

test("an answer that breaks off is an error, and is not waited for", async () => {
  const dying = await serveEngine((response) => response.write('{"Vers', () => response.destroy()));
  await expect(askVersion(dying)).rejects.toThrow(/did not answer \(aborted\)/);
});

test("a disk whose engine was never written down has nothing to remove", async () => {
  const folder = tempDir();
  writeFileSync(join(folder, "engine"), "");
  const connect = vi.spyOn(Agent.prototype, "createConnection").mockImplementation(() => {
    throw new Error("connected");
  });
  onTestFinished(() => connect.mockRestore());
  await removeContainers(folder);
  expect(connect).not.toHaveBeenCalled();
});

test("a command that prints one byte at a time is read whole", async () => {
  const frame = (stream, payload) => Buffer.from([stream, 0, 0, 0, 0, 0, 0, payload.length, ...Buffer.from(payload)]);
  const bytes = Buffer.concat([...Array(20_000).fill(frame(1, "x")), frame(2, "stopped\n")]);
  const connection = new PassThrough();
  const { output, ended } = splitStreams(connection);
  connection.write(bytes.subarray(0, 100_003));
  connection.end(bytes.subarray(100_003));
  expect(await text(output)).toBe("x".repeat(20_000));
  expect(await ended).toBe("stopped");
});

test("a missing image is pulled by one tag, the base image is built, and a failure is explained", async () => {
  const posts = [];
  let isPresent = false;
  const socket = await serveEngine(async (response, request) => {
    if (request.method === "GET") {
      response.writeHead(isPresent ? 200 : 404).end('{"Id":"1"}');
      isPresent = false;
      return;
    }
    posts.push({ url: request.url, body: await buffer(request) });
    isPresent = !request.url.includes("typo");
    response.writeHead(isPresent ? 200 : 404).end("{}");
  });
  expect(await findImage(socket, "registry.test:5000/team/tools")).toEqual({ Id: "1" });
  expect(posts[0].url).toBe("/images/create?fromImage=registry.test%3A5000%2Fteam%2Ftools&tag=latest");
  expect(await findImage(socket, undefined)).toEqual({ Id: "1" });
  expect(String(gunzipSync(posts[1].body))).toMatch(/^Dockerfile\0.*\nFROM /s);
  await expect(findImage(socket, "typo:1")).rejects.toThrow("The image typo:1 could not be pulled: no such image");
});
