import { expect, test } from "vitest";
import { withGovernance } from "./governance";

const task = { role: "coder", material: [], request: "", workingTools: [], endings: [{ name: "submit_work" }] };

test("a repository without documents adds nothing to a prompt or to the tools", () => {
  const { material, extraTools, endings } = withGovernance(task, { governance: [], contributing: [] });
  expect([material.join(""), extraTools, endings]).toEqual(["", undefined, task.endings]);
});

test("thousands of documents fill no prompt, and one that had no room comes once its files are changed", async () => {
  const all = Array.from({ length: 3_000 }, (_, index) => ({
    name: `p${index}/AGENTS.md`,
    text: "rule ".repeat(1_000),
  }));
  const read = async (paths) => all.filter(({ name }) => paths.includes(name));
  const { material, endings } = withGovernance(task, {
    governance: all,
    inFolders: { paths: all.map(({ name }) => name), read },
  });
  const text = material.join("\n");
  expect(text.length).toBeLessThan(45_000);
  expect(text).toContain("no room here for p8/AGENTS.md");

  const changes = async () => ["p0/a", "p8/a"].map((path) => ({ path }));
  const turns = [{ kind: "prompt", text }];
  const context = { turns, workspace: async () => ({ changes }) };
  const output = await endings[0].holdBack(context);
  expect(output.match(/(?<=<governance name=")[^"]+/g)).toEqual(["p8/AGENTS.md"]);
  turns.push({ kind: "result", output });
  expect(await endings[0].holdBack(context)).toBe("");
});
