import { expect, test } from "vitest";
import { after, by, given, ready, signed } from "@/e2e/support/given-run";
import { mirrorOf } from "@/server/core/forge/mirror-run";
import { callsOf, ISSUES } from "@/server/core/models/conversations";
import { costUsd } from "@/server/core/models/price";
import { dismissCacheNotice } from "@/server/core/run/acts";
import { event } from "@/server/core/run/events";
import { syncInbox } from "@/server/core/run/inbox/needs";
import { progressLine } from "@/server/core/run/progress-line";
import { noticeCacheMisses } from "./cache-misses";

const LISTED = "anthropic:claude-sonnet-5";
const talk = (turns, isCached = false, more = {}) =>
  callsOf({ ...ISSUES.long.coder, sittings: [turns], ...more }, isCached);

/** The notices that these conversations raise, each conversation being one piece of work. */
function noticesFor(conversations, { model = LISTED, baseUrl, override, estimated = false } = {}) {
  const pricing = (usage) => costUsd({ model, usage, override });
  const notices = [];
  const notice = ({ meter }) => {
    const events = noticeCacheMisses(meter, { model: { id: model, baseUrl }, pricing, hasOwnPrice: Boolean(override) });
    notices.push(...events);
    return events;
  };
  given(
    signed(),
    conversations.map((calls, index) => {
      const reservation = { id: "call", work: `talk:${index}`, role: "coder", issue: null, model };
      return [
        event("work.requested", { id: `r.${index}`, task: { kind: "talk", index }, priority: 0 }),
        calls.map((usage) => [event("model.settled", { reservation, usage, usd: pricing(usage), estimated }), notice]),
      ];
    }),
  );
  return notices;
}

test("a long conversation that never hits the cache is noticed once, with the model, the loss and the causes", () => {
  const notices = noticesFor([talk(40)]);
  expect(notices).toHaveLength(1);
  // 522,000 tokens at $2 a million, in place of $0.20.
  expect(progressLine(notices[0])).toMatch(
    /anthropic:claude-sonnet-5\. 18 calls repeated 522,000 tokens.* 0% .*\$0\.94 extra.*Likely causes: a gateway/,
  );
});

test.each([
  ["has no price", { model: "anthropic:new" }],
  ["has an own price that leaves the cache out", { override: { inputPerMillion: 1, outputPerMillion: 1 } }],
])("for a model that %s, the loss is not given in dollars", (_, options) => {
  expect(noticesFor([talk(25)], options).map(({ data }) => data.lostUsd)).toEqual([null]);
});

test.each([
  ["a cache that is hit", [talk(40, true)], {}],
  ["a cache that is hit at every fourth call", [talk(40).map((each, at) => (at % 4 ? each : talk(40, true)[at]))], {}],
  ["a short conversation", [talk(15)], {}],
  ["a few large calls", [talk(8, false, { opening: 150_000 })], {}],
  ["many first calls", Array(20).fill(talk(1, false, { opening: 100_000 })), {}],
  ["prompts too short to cache", [talk(100, false, { opening: 7_000, growth: 5 })], {}],
  ["calls that broke off", [talk(40)], { estimated: true }],
  ["a free model", [talk(40)], { override: { inputPerMillion: 0, outputPerMillion: 0 } }],
  ["one's own server", [talk(40)], { model: "ollama:qwen" }],
  [
    "a compatible server on one's own network",
    [talk(40)],
    { model: "openai-compatible:qwen", baseUrl: "http://localhost:1" },
  ],
  ["a model that is listed with no cache", [talk(40)], { model: "mistral:devstral-small" }],
])("nobody is told of %s", (_, conversations, options) => {
  expect(noticesFor(conversations, options)).toEqual([]);
});

test("the notice is in the inbox until it is dismissed, holds nothing up, and leaves a ready run ready", () => {
  const [notice] = noticesFor([talk(25)]);
  const working = event("work.requested", { id: "r.1", task: { kind: "code", issue: "a", attempt: 1 }, priority: 0 });
  const run = given(signed(), working, notice, syncInbox);
  expect([run.status, Object.keys(run.inbox)]).toEqual(["building", [`cache:${LISTED}`]]);
  expect(mirrorOf(run).label).toBe("factory:in-progress");
  expect(after(run, [dismissCacheNotice(run, { model: LISTED, by }), syncInbox]).inbox).toEqual({});
  expect(() => dismissCacheNotice(run, { model: "constructor", by })).toThrow("dealt with");
  expect(given(ready, notice, syncInbox).status).toBe("ready");
});
