import { expect, test } from "vitest";
import { groupSteps, likeliestStep, workingTime } from "./steps";

test("time in which nothing ran is left out", () => {
  const time = workingTime(
    [
      { startedAt: 0, endedAt: 10 },
      { startedAt: 5, endedAt: 20 },
      { startedAt: 1_000, endedAt: null },
      { startedAt: null, endedAt: null },
    ],
    1_005,
  );
  expect([time.at(7), time.at(500), time.at(1_002), time.total]).toEqual([7, 20, 22, 25]);
});

test("a failure opens by itself for as long as it stands", () => {
  const steps = {
    a: { id: "r.1", kind: "check", issue: "tax", attempt: 1, status: "failed" },
    b: { id: "r.2", kind: "code", issue: "print", attempt: 1, status: "running", thread: "code:print" },
  };
  const opened = (tax) =>
    likeliestStep(
      groupSteps({ steps, issues: { tax: { key: "tax", index: 0, ...tax }, print: { key: "print", index: 1 } } }),
    ).id;
  expect(opened({ status: "blocked", attempts: 1 })).toBe("r.1");
  expect(opened({ status: "coding", attempts: 2 })).toBe("r.2");
  expect(opened({ status: "dropped", attempts: 1 })).toBe("r.2");
});
