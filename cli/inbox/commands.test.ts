import { Command } from "commander";
import { expect, test } from "vitest";
import { addInboxCommands } from "./commands";
import { pickPerson } from "./pick-person";

test.each(["", "abc123", "the-head"])("approve refuses the commit %j", async (commit) => {
  const program = new Command().exitOverride().configureOutput({ writeErr() {} });
  addInboxCommands(program);
  await expect(program.parseAsync(["approve", "run", "--commit", commit], { from: "user" })).rejects.toThrow(
    "at least 7",
  );
});

test("a person is picked by id, or by a name that nobody shares", () => {
  const people = [
    { id: "1", name: "Ada" },
    { id: "2", name: "Sam" },
    { id: "3", name: "Sam" },
  ];
  expect([pickPerson(people, "ada"), pickPerson(people, "3")]).toEqual(["1", "3"]);
  expect(() => pickPerson(people, "Sam")).toThrow("ids: Sam (2), Sam (3).");
  expect(() => pickPerson(people, "Eve")).toThrow('Nobody is called "Eve"');
});
