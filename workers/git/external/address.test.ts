import fc from "fast-check";
import { expect, test } from "vitest";
import { SEEDS } from "@/e2e/support/assert-property";
import { isOwnServer, parseAddress, resolveAddress, routesTo, urlOf } from "./address";

function routes(url: string, from: string) {
  const origin = parseAddress(from);
  const address = resolveAddress(url, origin);
  return (
    address &&
    routesTo(address, origin)
      .map(urlOf)
      .map((each) => (isOwnServer(each, origin) ? `own ${each}` : each))
  );
}

const WEB = "https://forge.test/team/app.git";
const SSH = "git@forge.test:team/app.git";

test.each([
  ["../lib.git", WEB, ["own https://forge.test/team/lib.git"]],
  ["../../other/lib/", SSH, ["own git@forge.test:other/lib", "own https://forge.test/other/lib"]],
  ["git@FORGE.test:team/lib.git", WEB, ["own https://forge.test/team/lib.git"]],
  ["http://forge.test/team/lib", WEB, ["own https://forge.test/team/lib"]],
  ["https://forge.test:8443/lib", WEB, ["https://forge.test:8443/lib"]],
  ["https://forge.test.else.test/lib", WEB, ["https://forge.test.else.test/lib"]],
  ["https://forge.test@else.test/lib", WEB, ["https://else.test/lib"]],
  ["git@else.test:lib.git", SSH, ["https://else.test/lib.git"]],
  ["git://else.test/lib.git", WEB, ["https://else.test/lib.git"]],
])("%s in %s is asked for at %j", (url, origin, expected) => {
  expect(routes(url, origin)).toEqual(expected);
});

test.each([
  ...["/srv/lib", "lib", "", "file:///srv/lib", "ext::helper", "ftp://else.test/lib", "../../../lib"],
  ...["-option:lib", "ssh://-option/lib", "git@forge.test:-option", "https://forge.test/api?x=", "../lib#", "../a\nb"],
])("%j leads to no server", (url) => {
  expect(routes(url, WEB)).toBeNull();
});

test("whatever the text, only the origin's host counts as its own, and any other is asked over the web", () => {
  const parts = [
    "https://",
    "ssh://",
    "git@",
    "forge.test",
    "else.test",
    "../",
    "./",
    "/",
    ":",
    "@",
    "\\",
    "lib",
    "%2f",
  ];
  const texts = SEEDS.flatMap((seed) =>
    fc.sample(fc.string({ unit: fc.constantFrom(...parts), maxLength: 6 }), { seed, numRuns: 500 }),
  );
  const found = texts.flatMap((text) => routes(text, SSH) ?? []);
  expect(found.length).toBeGreaterThan(20);
  expect(found.filter((route) => !/^(own (git@forge\.test:|https:\/\/forge\.test\/)|https:\/\/)/.test(route))).toEqual(
    [],
  );
});
