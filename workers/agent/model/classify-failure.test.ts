import { expect, test } from "vitest";
import { classifyFailure, quotaNotice } from "./classify-failure";
import { readLimits } from "./read-limits";
import { usageIn } from "./reported-usage";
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

test("Gemini's quota for a minute is waited for, unless one request is over it", () => {
  const message =
    "You exceeded your current quota. Quota exceeded for metric: free_tier_input_token_count, limit: 15000";
  const body = '{"status": "RESOURCE_EXHAUSTED", "quotaId": "InputTokensPerModelPerMinute", "retryDelay": "38s"}';
  const after = (inputTokens) => classifyFailure({ status: 429, message, body }, access, inputTokens);
  expect([after(9_000), after(20_000)]).toMatchObject([{ kind: "unavailable", named: true }, { kind: "overflow" }]);
});

test.each([
  ["daily-coder", 429, /rate limited/],
  ["coder_context_length:8k", 503, /is unavailable/],
  ["acme/content_filter-7b", 404, /not found/],
])("the name %s in a %i names no cause", (name, status, cause) => {
  expect(classifyFailure({ status, message: `Failed: ${name}` }, { id: `vllm:${name}` }).reason).toMatch(cause);
});

test("a key that the provider echoes is not repeated", () => {
  expect(classifyFailure({ status: 401, message: "Bad key planted-key-123" }, access).reason).not.toContain("planted");
});

test("an answer that only speaks of quotas is an answer", () => {
  expect(quotaNotice("I added a test for when the usage limit reached zero.", access)).toBeNull();
  expect(quotaNotice("You've hit your usage limit.", access)).toMatchObject({ kind: "unavailable" });
});

test.each([
  [400, "API key not valid. Please pass a valid API key.", /key .* was refused/],
  [403, "The security token included in the request is invalid.", /was refused/],
  [403, "The security token included in the request is expired", /has expired/],
  [403, "User: arn:aws:iam::1:user/a is not authorized to perform: bedrock:InvokeModel", /no permission/],
  [401, "The principal lacks the required data action to perform this operation.", /no permission/],
  [400, "Your organization must be verified to stream this model.", /no permission/],
  [400, "User location is not supported for the API use.", /this region/],
  [403, "Country, region, or territory not supported", /this region/],
  [402, "Insufficient Balance", /out of credit/],
  [403, "Key limit exceeded (monthly limit).", /out of credit/],
  [429, "RESOURCE_EXHAUSTED: You exceeded your current quota. Please retry in 38.8s.", /rate limited/],
  [429, "You exceeded your current quota. Quota exceeded for metric: requests, limit: 0", /plan has no quota/],
  [429, "Rate limit reached on tokens per day (TPD): Limit 200000. Please try again in 8m24s.", /for the day/],
  [400, "The provided model identifier is invalid.", /not found, or is retired/],
  [400, "The model `x` has been decommissioned and is no longer supported.", /not found, or is retired/],
  [404, "The model `x` does not exist or you do not have access to it.", /not found, or is retired/],
  [400, "Invocation of model ID x with on-demand throughput isn’t supported.", /inference profile/],
  [400, "registry.ollama.ai/library/x does not support tools", /cannot call tools/],
  [404, "No endpoints found that support tool use.", /cannot call tools/],
  [
    500,
    "While executing…\nError: Jinja Exception: roles must alternate",
    /chat template.*\(500: Jinja Exception: roles/,
  ],
  [400, "The response was filtered due to the prompt triggering Azure OpenAI's content management policy.", /declined/],
  [424, "Model produced invalid sequence as part of ToolUse.", /could not read/],
  [404, "<html><title>Not Found</title></html>", /web page.*\(404: Not Found\)/],
  [502, "<html><title>Bad Gateway</title></html>", /is unavailable \(502: Bad Gateway\)/],
  [undefined, "self-signed certificate in certificate chain", /certificate.*NODE_EXTRA_CA_CERTS/],
  [undefined, "getaddrinfo ENOTFOUND models.test", /host's name is unknown/],
  [503, "<html><title>Down</title><a>Usage policy</a></html>", /is unavailable/],
  [403, "<html><title>Blocked</title>Against our usage policy</html>", /a proxy is in the way/],
  [500, "BedrockException: Too many tokens, please wait before trying again.", /rate limited/],
  [422, "`inputs` tokens + `max_new_tokens` must be <= 8193. Given: 9000 `inputs` tokens", /does not fit/],
  [400, "{'loc': ('body', 'messages'), 'msg': 'Field required', 'input': 'Add a content_filter'}", /form of the/],
  [422, '{"msg": "Field required", "input": {"content": "Show the usage limit"}}', /form of the/],
  [400, "Expected last role User or Tool but got assistant", /^(?!.*name).*form of the request/],
  [400, "Unsupported parameter: 'top_k' is not supported with this model.", /form of the request/],
])("the cause of %s %j is named", (status, message, cause) => {
  expect(classifyFailure({ status, message }, access).reason).toMatch(cause);
});

test.each([
  ["max_tokens: 32000 > 8192, which is the maximum allowed number of output tokens", { outputLimit: 8_192 }],
  ["This model supports at most 16384 completion tokens, whereas you provided 32000.", { outputLimit: 16_384 }],
  ["`max_tokens` must be less than or equal to `8192`", { outputLimit: 8_192 }],
  ["The maximum tokens you requested exceeds the model limit of 10000.", { outputLimit: 10_000 }],
  [
    "a maxOutputTokens value of 32000 but the supported range is from 1 (inclusive) to 8193 (exclusive)",
    { outputLimit: 8_192 },
  ],
  ["prompt is too long: 215000 tokens > 200000 maximum", { input: 215_000, window: 200_000 }],
  ["input length and `max_tokens` exceed context limit: 188240 + 21333 > 200000", { input: 188_240, window: 200_000 }],
  [
    "The input token count (9000) exceeds the maximum number of tokens allowed (8000).",
    { input: 9_000, window: 8_000 },
  ],
  [
    "Prompt contains 40000 tokens, too large for model with 32768 maximum context length",
    { input: 40_000, window: 32_768 },
  ],
  ["request (5010 tokens) exceeds the available context size (4096 tokens)", { input: 5_010, window: 4_096 }],
  ["Rate limit reached on tokens per minute (TPM): Limit 8000, Used 7946, Requested 7006.", {}],
])("the limits in %j are read", (text, limits) => {
  expect(readLimits(text)).toEqual(limits);
});

test.each([
  [{ prompt_tokens: 100, completion_tokens: 5, total_tokens: 125, cached_tokens: 64 }, 25],
  [{ input_tokens: 36, cache_read_input_tokens: 64, output_tokens: 5 }, 5],
  [{ promptTokenCount: 100, cachedContentTokenCount: 64, candidatesTokenCount: 5, thoughtsTokenCount: 20 }, 25],
])("input holds cached tokens, and output holds thinking: %j", (usage, outputTokens) => {
  expect(usageIn({ usage })).toEqual({ inputTokens: 100, cacheReadTokens: 64, cacheWriteTokens: 0, outputTokens });
});
