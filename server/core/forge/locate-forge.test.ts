import { expect, test } from "vitest";
import { locateForge } from "./locate-forge";

test.each([
  ["github", "git@github.com:team/shop.git", "https://api.github.com"],
  ["github", "https://code.example.com/team/shop/", "https://code.example.com/api/v3"],
  ["github", "https://acme.ghe.com/team/shop", "https://api.acme.ghe.com"],
  ["gitea", "http://example.com:3000/git/team/shop.git", "http://example.com:3000/git/api/v1"],
  ["gitea", "ssh://git@example.com:2222/team/shop.git", "https://example.com/api/v1"],
])("%s at %s", (kind, origin, apiUrl) => {
  expect(locateForge({ kind, origin })).toEqual({ apiUrl, owner: "team", repo: "shop" });
});

test("refuses a path, a URL without an owner, and a password in the API's address", () => {
  expect(() => locateForge({ kind: "gitea", origin: "/srv/team/shop" })).toThrow(/needs the repository's URL/);
  expect(() => locateForge({ kind: "gitea", origin: "https://host/shop" })).toThrow(/needs the repository's URL/);
  expect(() => locateForge({ kind: "gitea", origin: "https://host/a/b", apiUrl: "https://a:b@host" })).toThrow(
    /plain URL/,
  );
});
