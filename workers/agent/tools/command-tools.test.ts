import { expect, test } from "vitest";
import { targetsOf } from "./command-tools";

test.each([
  ["echo a >./a; echo b >> 'b c' 2>d", ["./a", "b c", "d"]],
  ['git mv a "b c" && echo x | tee d', ["a", "b c", "d"]],
  ["(echo a) > a; ls 2>&1", ["a"]],
  ["echo 'a > b; touch c'", []],
])("the targets of %j", (command, targets) => {
  expect(targetsOf(command)).toEqual(targets);
});

test("a quote in a here-document hides no later target", () => {
  const command = "cat > a <<EOF\nit's\nEOF\ncat <<EOF > b\nit's\nEOF\ntouch c";
  expect(new Set(targetsOf(command))).toEqual(new Set(["a", "b", "c"]));
});
