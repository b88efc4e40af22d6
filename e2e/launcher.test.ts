import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { runCli, spawnCli, startInstance, untilPrinted } from "./support/instance";
import { childrenOf, commandOf } from "./support/processes";

const patiently = { timeout: 60_000, interval: 100 };
const isRunning = (pid) => commandOf(pid) !== "";
const statusOf = (url) =>
  fetch(url).then(
    ({ status }) => status,
    () => null,
  );

/** For a moment after it starts, the launcher also has the processes that try the sandbox. */
async function lastingChildren(pid, count) {
  let children = [];
  await expect.poll(() => (children = childrenOf(pid)), patiently).toHaveLength(count);
  return children;
}

test("start serves on loopback, replaces whatever dies, and stops everything on Ctrl+C", async () => {
  const home = mkdtempSync(join(tmpdir(), "millwright-start-"));
  const { child } = await spawnCli(["start", "--port", "0"], { home });
  onTestFinished(async () => {
    child.kill();
    await child;
    rmSync(home, { recursive: true });
  });
  const [url, setupUrl] = (await untilPrinted(child, /Ctrl\+C/)).match(/http:\S+/g);
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
  expect(await statusOf(setupUrl)).toBe(200);

  const { port } = new URL(url);
  const second = await runCli(["start", "--port", port], { home });
  expect(second).toMatchObject({ exitCode: 1, stderr: expect.stringMatching(/^Port \d+ is in use[^\n]*--port\.$/) });

  // Postgres, the web app and the worker.
  const first = await lastingChildren(child.pid, 3);
  for (const pid of first) process.kill(pid, "SIGKILL");
  const replacements = () => childrenOf(child.pid).filter((pid) => !first.includes(pid));
  await expect.poll(() => statusOf(setupUrl), patiently).toBe(200);
  await expect.poll(replacements, patiently).toHaveLength(3);

  const last = replacements();
  child.kill("SIGINT");
  expect((await child).exitCode).toBe(0);
  await expect.poll(() => last.filter(isRunning), patiently).toEqual([]);
  expect(existsSync(join(home, "postgres/data/postmaster.pid"))).toBe(false);
});

test("it names the proxy's address, and its processes end when it is killed", async () => {
  const { url, setupUrl, child, stop } = await startInstance({ env: { MILLWRIGHT_URL: "https://mill.example.com/" } });
  onTestFinished(stop);
  expect(url).toBe("https://mill.example.com");
  expect(setupUrl).toMatch(/^https:\/\/mill\.example\.com\/\w/);
  const children = await lastingChildren(child.pid, 2);
  child.kill("SIGKILL");
  await expect.poll(() => children.filter(isRunning), patiently).toEqual([]);
});
