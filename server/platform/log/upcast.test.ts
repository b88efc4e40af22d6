import { expect, test } from "vitest";
import { upcastStored } from "./upcast";

const survey = (runUsd) => ({ settings: { limits: { runUsd } } });

test.each([
  ["attempt.carried", { issue: "a", footing: "f" }, "attempt.carried", { issue: "a", attemptBase: "f" }],
  ["attempt.offered", { issue: "a" }, "attempt.contract-passed", { issue: "a" }],
  ["attended.offered", { key: "k" }, "attended.opened", { key: "k" }],
  ["agents.cast", { casting: "c" }, "agents.assigned", { assignments: "c" }],
  ["run.surveyed", survey(50), "run.surveyed", { ...survey(50), declaresRunUsd: false }],
  ["run.surveyed", survey(5), "run.surveyed", { ...survey(5), declaresRunUsd: true }],
])("an old %s is read in today's form", (oldType, oldData, type, data) => {
  for (const version of [1, 2])
    expect(upcastStored("run:r", [{ type: oldType, data: oldData, version }])).toEqual([{ type, data, version }]);
});

test("a run's events in an old scribe job or chat are left out", () => {
  const stored = ["host.refused", "run.halted", "work.delayed"].map((type) => ({ type, data: {}, version: 1 }));
  for (const stream of ["run:r-lessons-0", "run:chat-1"]) expect(upcastStored(stream, stored)).toEqual([stored[2]]);
});
