import { PassThrough } from "node:stream";
import { expect, onTestFinished, test, vi } from "vitest";
import { openKeyboard } from "./keyboard";

test("a paste that arrives slowly is one message, which waits for Enter", async () => {
  const [input, output] = [0, 1].map(() => Object.assign(new PassThrough(), { isTTY: true }));
  vi.spyOn(process, "stdin", "get").mockReturnValue(input);
  vi.spyOn(process, "stdout", "get").mockReturnValue(output);
  vi.useFakeTimers();
  onTestFinished(() => void [vi.useRealTimers(), vi.restoreAllMocks()]);
  const answer = openKeyboard().ask("> ");
  for (const keys of ["\x1b[200~one\r", "two\r\x1b[201~", "three\r"]) {
    input.emit("data", Buffer.from(keys));
    vi.runAllTimers();
  }
  expect(await answer).toBe("one\ntwo\nthree");
});
