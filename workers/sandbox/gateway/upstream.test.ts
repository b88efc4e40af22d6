import { expect, onTestFinished, test, vi } from "vitest";
import { serveDuringTest } from "@/e2e/support/sandbox-fixture";
import { publicHosts, STORAGE_HOSTS } from "./public-hosts";
import { sendRequest } from "./read-url";
import { permissionFor } from "./rules";
import { createUpstream } from "./upstream";

test("a storage host is reached only at the address that an allowed host redirects to", async () => {
  const storage = await serveDuringTest((_, response) => void response.end());
  const unlisted = await serveDuringTest((_, response) => void response.end());
  const registry = await serveDuringTest(({ url }, response) => {
    response.writeHead(302, { location: `http://${url === "/large" ? storage : unlisted}/file?signed` }).end();
  });
  const upstream = createUpstream({ hosts: [registry], redirectHosts: [storage] });
  onTestFinished(upstream.close);
  const get = (address) =>
    sendRequest(upstream, new URL(`http://${address}`), { method: "GET", headers: {} }).then(
      (answer) => answer.resume().statusCode,
      ({ code }) => code,
    );
  const mayConnect = () => [storage, unlisted].map((host) => upstream.mayConnect(new URL(`http://${host}`)));

  expect([await get(`${storage}/file?signed`), ...mayConnect()]).toEqual(["forbidden", false, false]);
  expect([await get(`${registry}/large`), await get(`${registry}/moved`)]).toEqual([302, 302]);
  expect([await get(`${storage}/file?signed`), ...mayConnect()]).toEqual([200, true, false]);
  for (const address of [`${storage}/file?other`, `${storage}/other`, `${unlisted}/file?signed`]) {
    expect(await get(address)).toBe("forbidden");
  }
});

test("a redirect that the request itself has steered opens no storage host", async () => {
  const storage = await serveDuringTest((_, response) => void response.end());
  const vendor = await serveDuringTest(({ url, headers }, response) => {
    const path = decodeURIComponent(url);
    const host = headers["x-forwarded-host"];
    const moved = host ? `http://${host}${path}` : path.split("?to=")[1];
    response.writeHead(302, { location: moved ?? `http://${storage}/own${path}` }).end();
  });
  const upstream = createUpstream({ hosts: [vendor], redirectHosts: [storage] });
  onTestFinished(upstream.close);
  const ask = async (path, headers = {}) =>
    (await sendRequest(upstream, new URL(`http://${vendor}${path}`), { method: "GET", headers })).resume();
  await ask(`/go?to=${encodeURIComponent(`http://${storage}/a`)}`);
  await ask("/..%2fb");
  await ask("/c", { "x-forwarded-host": storage });
  const isOpen = async (path) => Boolean(await upstream.wayTo(new URL(`http://${storage}${path}`)));
  expect(await Promise.all(["/a", "/b", "/c", "/own/c"].map(isOpen))).toEqual([false, false, false, true]);
});

test("the vendors' hosts can be switched off, and no entry covers all of a host that anyone can publish on", () => {
  const permission = () => permissionFor(new URL("https://binaries.prisma.sh/engine.gz"), publicHosts());
  expect(permission()).toBe("refused");
  vi.stubEnv("MILLWRIGHT_VENDOR_HOSTS", "");
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(permission()).toBe("named");
  expect(publicHosts().filter((entry) => STORAGE_HOSTS.includes(entry) || entry.startsWith("*"))).toEqual([]);
});
