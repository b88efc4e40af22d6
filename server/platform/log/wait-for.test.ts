import { expect, test, vi } from "vitest";
import { type Watch, waitFor, whenWoken } from "./wait-for";

function fakeWatch() {
  const fake = { wake: () => {}, stop: vi.fn() };
  const watch: Watch = async (wake) => {
    fake.wake = wake;
    return fake.stop;
  };
  return { fake, watch };
}

test("wakes that come while the loop is busy give one more round, and an abort ends it", async () => {
  const { fake, watch } = fakeWatch();
  const controller = new AbortController();
  let rounds = 0;
  for await (const _ of whenWoken(controller.signal, watch)) {
    rounds += 1;
    if (rounds === 1) for (const wake of [fake.wake, fake.wake]) wake();
    else setImmediate(() => controller.abort());
  }
  expect([rounds, fake.stop.mock.calls.length]).toEqual([2, 1]);
});

test("a watch that cannot begin stops those before it", async () => {
  const { fake, watch } = fakeWatch();
  await expect(whenWoken(undefined, watch, () => Promise.reject(new Error("down"))).next()).rejects.toThrow("down");
  expect(fake.stop).toHaveBeenCalledOnce();
});

test("waitFor asks again as time passes, and throws the reason for an abort", async () => {
  const { fake, watch } = fakeWatch();
  let asked = 0;
  expect(await waitFor({ watch, everyMs: 1 }, async () => (++asked === 3 ? "done" : undefined))).toBe("done");
  const signal = AbortSignal.abort(new Error("enough"));
  await expect(waitFor({ watch, signal }, async () => "never")).rejects.toThrow("enough");
  expect(fake.stop).toHaveBeenCalledTimes(2);
});
