import { expect, test } from "vitest";
import { fairSlots } from "./fair-slots";

test("slots go in turn to projects and their runs, within a run by priority, and never to one who has left", async () => {
  const inSlot = fairSlots(1);
  const order = [];
  const leaving = new AbortController();
  const claim = (project, run, priority, signal = new AbortController().signal) =>
    inSlot({ project, run, priority, signal }, async () => order.push(`${run}${priority}`));
  const claims = [
    claim("P", "a", 0),
    claim("P", "a", 1),
    claim("P", "a", 2),
    claim("P", "b", 0),
    claim("Q", "c", 0),
    claim("Q", "c", 1),
  ];
  const left = claim("R", "d", 9, leaving.signal);
  leaving.abort(new Error("Gone"));
  await expect(left).rejects.toThrow("Gone");
  await Promise.all(claims);
  expect(order).toEqual(["a0", "c1", "b0", "c0", "a2", "a1"]);
});
