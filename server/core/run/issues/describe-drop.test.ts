import { expect, test } from "vitest";
import { by, given, merged, signed } from "@/e2e/support/given-run";
import { sendBack } from "./acts";
import { describeDrop } from "./describe-drop";

const chain = { a: {}, b: { dependsOn: ["a"] }, c: { dependsOn: ["b"] } };

test.each([
  [[signed({ ...chain, d: {} })], "The rest of the run ships without a. These depend on it, and go too: b, c."],
  [[signed()], "Without a, the run has nothing to ship."],
  [
    [signed(chain), merged("a"), (run) => sendBack(run, { issue: "a", text: "Rename it.", by })],
    "Only the unmerged work of a and its open requests are dropped. The code that it merged earlier still ships, and the issues that depend on it stay.",
  ],
])("what a drop does: %#", (steps, words) => {
  expect(describeDrop(given(steps), "a")).toBe(words);
});
