import fc from "fast-check";
import { expect, test } from "vitest";
import { assertProperty } from "@/e2e/support/assert-property";
import { isMillwrightError } from "@/server/core/errors";
import { parseOrigin } from "./origin";

test.each([
  [" /srv/my repo/ \r\n", "path", "/srv/my repo", "my repo"],
  ["../shop/.git", "path", "../shop", "shop"],
  ["./a:b", "path", "./a:b", "b"],
  ["file:///srv/caf%C3%A9.git", "path", "/srv/café.git", "café"],
  ["HTTPS://Example.com/team/shop.git/", "url", "https://example.com/team/shop.git", "shop"],
  ["https://ada@example.com/shop", "url", "https://ada@example.com/shop", "shop"],
  ["git@example.com:team/shop.git", "url", "git@example.com:team/shop.git", "shop"],
  ["ssh://git@example.com:2222/shop", "url", "ssh://git@example.com:2222/shop", "shop"],
  ["git://example.com/shop", "url", "git://example.com/shop", "shop"],
])("reads %j", (text, kind, origin, name) => {
  expect(parseOrigin(text)).toEqual({ kind, origin, name });
});

test.each([
  ["", /No repository/],
  ["ext::sh -c id", /remote helpers/],
  ["--upload-pack=id", /dash/],
  ["ssh://-oProxyCommand=id/x", /host/],
  ["git@-oProxyCommand=id:x", /ssh address/],
  ["ftp://example.com/x", /https, http, ssh or git/],
  ["a\nb", /line break/],
  ["x".repeat(3000), /2048/],
])("refuses bad address %#", (text, message) => {
  expect(() => parseOrigin(text)).toThrow(message);
});

test.each([
  "https://ada:hunter2@example.com/x",
  "https://ghp_hunter2@example.com/x",
  "https://example.com/x?token=hunter2",
  "ada:hunter2@example.com:x",
])("refuses %s without repeating the secret", (text) => {
  expect(() => parseOrigin(text)).toThrow(/^(?!.*hunter2)The repository's URL/);
});

test("any text is refused clearly, or gives an origin that git cannot take for an option", () => {
  const pieces = fc.constantFrom("-", "/", ":", "@", ".", "a", " ", "%", "ssh://", "file://", "https://", ".git");
  const property = fc.property(fc.string({ unit: pieces }), (text) => {
    try {
      return !parseOrigin(text).origin.startsWith("-");
    } catch (error) {
      return isMillwrightError(error);
    }
  });
  assertProperty(property, { numRuns: 2000 });
});
