import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { BaseModelCard$inboundSchema } from "@mistralai/mistralai/models/components/basemodelcard.js";
import { CompletionChunk$inboundSchema } from "@mistralai/mistralai/models/components/completionchunk.js";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { startScriptedModel } from "../start-scripted-model";
import { calling, picture, result, said, system, tool, user } from "./chat-samples";

const model = await startScriptedModel(() => ({ text: "OK" }));
afterAll(() => model.close());

const thinking = { type: "thinking", thinking: [{ type: "text", text: "Hm." }] };
const text = { type: "text", text: "So." };
const two = ["abcdefgh1", "abcdefgh2"];

/** A name, the messages, what the refusal says, and the tools. */
const CONVERSATIONS = [
  ["a question", [system, user]],
  ["a picture", [picture]],
  ["two users' messages", [user, user]],
  ["two replies", [user, said, said, user]],
  ["a system message after a user's", [user, system, user]],
  ["a call and its result", [user, calling(), result()]],
  ["text beside a call", [user, { ...calling(), content: "Looking." }, result()]],
  ["results in another order", [user, calling(two), result(two[1]), result(two[0])]],
  ["a reply between a result and a user's message", [user, calling(), result(), said, user]],
  ["thinking before text", [user, { ...said, content: [thinking, text] }, user]],
  ["a prefix at the end", [user, { ...said, prefix: true }]],
  ["no message", [], "at least one message"],
  ["only a reply", [said], "must start with a user message"],
  ["a reply at the end", [user, said], "Expected last role"],
  ["a prefix in the middle", [user, { ...said, prefix: true }, user], "must be last message"],
  ["a system message after a reply", [user, said, system, user], "role 'system' after role 'assistant'"],
  ["a result after a user's message", [user, result()], "role 'tool' after role 'user'"],
  ["a call with no result", [user, calling(), user], "Not the same number"],
  ["one result for two calls", [user, calling(two), result()], "Not the same number"],
  ["a reply before the last result", [user, calling(two), result(), said, user], "Not the same number"],
  ["a result twice", [user, calling(), result(), result()], "Duplicate tool call id"],
  ["a call's id twice", [user, calling([two[0], two[0]]), result()], "in assistant message"],
  ["another call's result", [user, calling(), result(two[1])], "Unexpected tool call id"],
  ["another provider's id", [user, calling(["toolu_01"]), result("toolu_01")], "with a length of 9"],
  ["a made-up name in a past call", [user, calling(undefined, { name: "fs.read" }), result()], "Function name was"],
  ["a tool with a long name", [user], "Function name was", [tool({ name: "a".repeat(65) })]],
  ["a tool whose schema is none", [user], "Invalid tool schema", [tool({ parameters: { type: "dict" } })]],
  ["a user's message after a result", [user, calling(), result(), user], "role 'user' after role 'tool'"],
  ["an empty reply", [user, { ...said, content: "" }, user], "but not none"],
];
/** The service was seen to refuse these, and the validator passes them. */
const ONLY_THE_SERVICE = ["a user's message after a result", "an empty reply"];

const bodyOf = ([, messages, , tools = [tool()]]) => ({ model: "scripted", messages, tools });

async function refusalOf(body) {
  const response = await fetch(`${model.url}/mistral/v1/chat/completions`, {
    method: "POST",
    headers: { authorization: `Bearer ${model.apiKey}` },
    body: JSON.stringify(body),
  });
  const answer = await response.json();
  return response.ok ? null : (answer.message ?? answer);
}

test.each(CONVERSATIONS.map((row) => [row[0], row]))("%s", async (_, row) => {
  expect(await refusalOf(bodyOf(row))).toEqual(row[2] ? expect.stringContaining(row[2]) : null);
});

test("every unknown field is named by its path, and a tool's own fields are not read", async () => {
  const messages = [user, { ...said, reasoning_content: "Hm." }, user];
  const { detail } = await refusalOf({ ...bodyOf([]), messages, stream_options: {}, maxTokens: 5 });
  expect(detail.map(({ type, loc }) => `${type} ${loc.join(".")}`)).toEqual([
    "extra_forbidden body.messages.1.assistant.reasoning_content",
    "extra_forbidden body.stream_options",
    "extra_forbidden body.maxTokens",
  ]);
});

test("Mistral's SDK reads the list of models, and each chunk of a reply", async () => {
  const headers = { authorization: `Bearer ${model.apiKey}` };
  const list = await fetch(`${model.url}/mistral/v1/models`, { headers });
  const [card] = (await list.json()).data;
  expect(BaseModelCard$inboundSchema.parse(card)).toMatchObject({
    maxContextLength: 200_000,
    capabilities: { functionCalling: true, reasoning: true, vision: true },
  });

  const body = JSON.stringify({ model: "scripted", messages: [user], reasoning_effort: "high", stream: true });
  const reply = await fetch(`${model.url}/mistral/v1/chat/completions`, { method: "POST", headers, body });
  const chunks = (await reply.text())
    .match(/{.*}/g)
    .map((json) => CompletionChunk$inboundSchema.parse(JSON.parse(json)));
  expect(chunks[1].choices[0].delta.content).toMatchObject([{ type: "thinking" }]);
  expect(chunks.at(-1).usage.promptTokens).toBeGreaterThan(0);
});

// Version 11 is the last to ask for ids of nine characters, and the first to pair calls and results by id.
const VALIDATE = `
import json, sys
from mistral_common.protocol.instruct.request import ChatCompletionRequest
from mistral_common.protocol.instruct.validator import MistralRequestValidatorV11, ValidationMode

def refusal(body):
    try:
        MistralRequestValidatorV11(ValidationMode.serving).validate_request(ChatCompletionRequest(**body))
    except Exception as error:
        return str(error)

print(json.dumps([refusal(body) for body in json.load(sys.stdin)]))
`;

// `npm run check:mistral` runs this. It needs Python and PyPI.
test.runIf(process.env.MISTRAL_COMMON)("Mistral's own validator agrees", { timeout: 600_000 }, async () => {
  const venv = mkdtempSync(join(tmpdir(), "mistral-common-"));
  onTestFinished(() => rmSync(venv, { recursive: true }));
  execFileSync("python3", ["-m", "venv", venv]);
  execFileSync(join(venv, "bin/pip"), ["install", "--quiet", "mistral-common==1.13.1"]);
  // The library holds thinking as one string, where the API has a list.
  const input = JSON.stringify(CONVERSATIONS.map(bodyOf), (key, value) => (key === "thinking" ? value[0].text : value));
  const theirs = JSON.parse(execFileSync(join(venv, "bin/python"), ["-c", VALIDATE], { input, encoding: "utf8" }));
  for (const [index, [name, , words]] of CONVERSATIONS.entries()) {
    const isRefused = words && !ONLY_THE_SERVICE.includes(name);
    expect.soft(theirs[index], name).toEqual(isRefused ? expect.stringContaining(words) : null);
  }
});
