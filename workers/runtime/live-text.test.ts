import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { sendLive } from "@/server/platform/log/watch";
import { liveText } from "./live-text";

vi.mock("@/server/platform/log/watch", async (original) => ({ ...(await original()), sendLive: vi.fn() }));
vi.mock("@/server/platform/log/redact", () => ({
  redactorOf: async () => ({ secrets: ["correct horse battery", "芝麻，开门。1234"] }),
}));

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** What a viewer is sent when `text` arrives one character at a time. */
async function shown(text) {
  sendLive.mockClear();
  const live = liveText({ runId: "run", work: "work" });
  for (const character of text) {
    live.add(null, character);
    await vi.runAllTimersAsync();
  }
  await live.end();
  return sendLive.mock.calls.flatMap(([, texts]) => texts.map((each) => each.text));
}

test.each([
  ["I read it", ["I ", "read ", "it"]],
  ["先读代码，再写测试。好", ["先读代码，", "再写测试。", "好"]],
  ["まず、読みます！次", ["まず、", "読みます！", "次"]],
])("%s is passed on a word or a clause at a time", async (text, pieces) => {
  expect(await shown(text)).toEqual(pieces);
});

const keyLine = (word) => `-----${word} RSA PRIVATE KEY-----`;

test.each([
  ["a token", `ghp_${"a".repeat(36)}`, "[redacted]"],
  ["a known secret with punctuation", "芝麻，开门。1234", "[redacted]"],
  ["a known secret with spaces", "correct horse battery", "[redacted]"],
  ["a password in a URL", "postgres://甲，乙:密码，很长。的@db/x", "postgres://甲，乙:[redacted]@db/x"],
  ["a private key", [keyLine("BEGIN"), "A".repeat(64), "B".repeat(64), keyLine("END")].join("\n"), "[redacted]"],
])("%s is never split", async (_, credential, redacted) => {
  expect(await shown(`密钥：${credential}。好`)).toEqual(["密钥：", `${redacted}。`, "好"]);
});
