import { expect, test } from "vitest";
import { currentPrompts } from "./current-prompts";

test("a section that is given again is shown once, in its latest form", () => {
  const contract = (key, text) => `<contract name="${key}">\n${text}\n</contract>`;
  const feedback = (text) => `<feedback>\n${text}\n</feedback>`;
  const quoting = `<diff>\n${contract("b", "only quoted")}\n</diff>`;
  const prompts = [
    [contract("a", "old"), contract("b", "kept"), feedback("first"), "Do it."].join("\n\n"),
    [contract("a", "new"), quoting, feedback("second")].join("\n\n"),
  ];
  expect(currentPrompts(prompts)).toEqual([
    ['[<contract name="a"> is now in prompt 2.]', contract("b", "kept"), feedback("first"), "Do it."].join("\n\n"),
    prompts[1],
  ]);
});
