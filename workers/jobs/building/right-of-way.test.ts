import { setImmediate } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { withRightOfWay } from "./right-of-way";

// The longest wait never ends here, so only a coder can let the others go.
vi.mock("node:timers/promises", async (real) => ({ ...(await real()), setTimeout: () => new Promise(() => {}) }));

const jobOf = (kind) => ({ task: { kind }, beginCall: vi.fn(() => () => {}) });

test.each([
  ["begins its first call", ({ job }) => job.beginCall()],
  ["fails without one", ({ fail }) => fail(new Error("No base."))],
])("gates wait until a starting coder %s", async (_, goOn) => {
  let coder: unknown;
  withRightOfWay(jobOf("code"), (job) => new Promise((_, fail) => (coder = { job, fail }))).catch(() => {});
  const check = vi.fn(async () => {});
  const checked = withRightOfWay(jobOf("check"), check);
  await setImmediate();
  expect(check).not.toHaveBeenCalled();
  goOn(coder);
  await checked;
  expect(check).toHaveBeenCalledOnce();
});

test("a coder's call is still counted by its job", async () => {
  const job = jobOf("code");
  await withRightOfWay(job, async (given) => given.beginCall()());
  expect(job.beginCall).toHaveBeenCalledOnce();
});
