import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { tempDir } from "@/e2e/support/git-fixture";
import { withEngine } from "./engine";

afterEach(() => vi.unstubAllEnvs());

async function serve(address, answer) {
  const server = createServer((_, response) => answer(response)).listen(address);
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return server.address();
}

const serveEngine = (answer) => serve(join(tempDir(), "engine.sock"), answer);
const askVersion = (socket) => withEngine(socket, (engine) => engine.version());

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
  await expect(askVersion(refusing)).rejects.toThrow(/The container engine refused: .*out of space$/);
});
