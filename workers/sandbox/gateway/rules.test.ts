import { expect, test } from "vitest";
import { credentialFor, isRead, mayReach, permissionFor } from "./rules";

test.each([
  ["https://pypi.org/simple", "named"],
  ["https://PyPI.org:443/", "named"],
  ["https://pypi.org:22/", "refused"],
  ["https://pypi.org.evil.test/", "refused"],
  ["https://pypi.org@evil.test/", "refused"],
  ["https://a.b.example.com/", "matched"],
  ["https://example.com/", "refused"],
  ["https://notexample.com/", "refused"],
  ["http://nexus.corp:8081/", "named"],
  ["http://nexus.corp/", "refused"],
  ["https://npm.corp/package", "named"],
  ["http://[::1]:4000/", "named"],
  ["https://storage.test/maker/a.zip", "named"],
  ["https://storage.test/maker-2/a.zip", "refused"],
  ["https://storage.test/maker/../other/a.zip", "refused"],
  ["https://storage.test/maker/..%2Fother/a.zip", "refused"],
  ["https://storage.test/?/maker/", "refused"],
])("%s is %s", (url, permission) => {
  const entries = [
    " PyPI.org ",
    "*.example.com",
    "nexus.corp:8081",
    "https://npm.corp/path/",
    "[::1]:4000",
    "storage.test/maker/*",
    "",
    "not a host",
  ];
  expect(permissionFor(new URL(url), entries)).toBe(permission);
});

test.each([
  "127.0.0.1",
  "10.0.0.1",
  "172.16.0.1",
  "192.168.0.1",
  "100.64.0.1",
  "0.0.0.0",
  "::1",
  "fd00::1",
  "::ffff:10.0.0.1",
])("the private address %s is reached only by a host that is named", (address) => {
  expect(mayReach({ hostname: "a.test", address, permission: "matched" })).toBe(false);
  expect(mayReach({ hostname: "a.test", address, permission: "named" })).toBe(true);
});

test.each(["169.254.1.1", "fe80::1", "::ffff:169.254.1.1"])(
  "the link-local address %s must itself be named",
  (address) => {
    expect(mayReach({ hostname: "a.test", address, permission: "named" })).toBe(false);
    expect(mayReach({ hostname: address, address, permission: "named" })).toBe(true);
  },
);

test("a wildcard reaches public addresses, and a refused host nothing", () => {
  expect(mayReach({ hostname: "a.test", address: "93.184.216.34", permission: "matched" })).toBe(true);
  expect(mayReach({ hostname: "a.test", address: "93.184.216.34", permission: "refused" })).toBe(false);
});

test("fetching is reading; publishing and pushing are not", () => {
  const reads = (method, path, type = "application/x-git-upload-pack-request") =>
    isRead({ method, headers: { "content-type": type } }, new URL(path, "https://a.test"));
  expect([reads("GET", "/p"), reads("HEAD", "/p"), reads("POST", "/r.git/git-upload-pack")]).not.toContain(false);
  expect([
    reads("PUT", "/p"),
    reads("DELETE", "/p"),
    reads("POST", "/upload/git-upload-pack", "multipart/form-data"),
    reads("POST", "/r.git/git-receive-pack?/git-upload-pack"),
  ]).not.toContain(true);
});

test("a registry's credential goes with GET and HEAD only", () => {
  const registries = [{ url: "https://a.test/", password: "secret" }];
  const sent = (method) =>
    credentialFor({ method }, new URL("https://a.test/git-upload-pack"), registries).authorization;
  expect(["GET", "HEAD", "POST"].map(sent)).toEqual(["Bearer secret", "Bearer secret", undefined]);
});
