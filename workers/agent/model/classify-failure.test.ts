import { expect, test } from "vitest";
import { classifyFailure, quotaNotice } from "./classify-failure";
import { resetTime } from "./reset-time";

const now = Date.parse("2030-01-01T12:00:00Z");
const access = { id: "openai:some-model", apiKey: "planted-key-123" };

test.each([
  [{ "retry-after": "7", "retry-after-ms": "6500" }, "", 6.5],
  [{ "retry-after": "Tue, 01 Jan 2030 12:01:00 GMT" }, "", 60],
  [{ "x-ratelimit-reset-tokens": "6m0s", "x-ratelimit-remaining-tokens": "0" }, "", 360],
  [{ "x-ratelimit-reset-requests": "5h", "x-ratelimit-remaining-requests": "99" }, "Please try again in 1.5s.", 1.5],
  [{ "anthropic-ratelimit-tokens-reset": "2030-01-01T12:00:30Z" }, "", 30],
  [{ "x-ratelimit-reset": String(now + 9_000) }, "", 9],
  [{}, "You will regain access on 2030-01-02 at 00:00 UTC.", 12 * 3600],
  [{}, "Try again in 2 hours 5 minutes", 7_500],
  [{}, "You've hit your limit · resets 3pm (Europe/Paris)", 2 * 3600],
])("the reset time of %j %s", (headers, text, seconds) => {
  expect(resetTime({ headers, text, now })).toBe(now + seconds * 1_000);
});

test("no reset time is made up", () => {
  expect(resetTime({ headers: { "retry-after": "soon" }, text: "Slow down", now })).toBeNull();
});

test.each([
  [529, "Overloaded", "unavailable"],
  [503, "Loading model", "unavailable"],
  [429, "Too many tokens per minute", "unavailable"],
  [429, "You exceeded your current quota, please check your plan and billing details.", "refused"],
  [400, "Your credit balance is too low to access the Anthropic API.", "refused"],
  [
    400,
    "You have reached your specified API usage limits. You will regain access on 2099-01-01 at 00:00 UTC.",
    "unavailable",
  ],
  [400, "Your input exceeds the context window of this model.", "overflow"],
  [400, "the request exceeds the available context size, try increasing it", "overflow"],
  [404, "The model does not exist", "refused"],
  [301, "Moved", "refused"],
])("%i %s is %s", (status, message, kind) => {
  expect(classifyFailure({ status, message }, access).kind).toBe(kind);
});

test("a key that the provider echoes is not repeated", () => {
  expect(classifyFailure({ status: 401, message: "Bad key planted-key-123" }, access).reason).not.toContain("planted");
});

test("an answer that only speaks of quotas is an answer", () => {
  expect(quotaNotice("I added a test for when the usage limit reached zero.", access)).toBeNull();
  expect(quotaNotice("You've hit your usage limit.", access)).toMatchObject({ kind: "unavailable" });
});
