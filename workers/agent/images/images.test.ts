import { randomBytes } from "node:crypto";
import sharp from "sharp";
import { expect, test } from "vitest";
import { call, steps } from "@/demo/scripted-model/by-role";
import { coderInput, runCoder, sandboxWith, scriptedSession } from "@/e2e/support/agent-session";
import { wireRoute } from "@/server/core/agents/wire-route";
import { relayCall } from "../harness/relay-call";
import { Journal } from "../journal";
import { buildPrompt } from "../model/build-prompt";
import { openModel } from "../model/open-model";
import { fitImages } from "./fit-images";

const plain = (width, height) => sharp({ create: { width, height, channels: 3, background: "teal" } });
const small = await plain(30, 20).png().toBuffer();
const sizeOf = async ({ bytes }) => {
  const { format, width, height } = await sharp(bytes).metadata();
  return `${format} ${width}x${height}`;
};
const reading = (...paths) => ({ calls: paths.map((path) => ({ tool: "read", input: { path } })) });
const done = call("submit_work", { summary: "Done." });

test("read shows each kind of image, fitted to what providers take, and says why one cannot be shown", async () => {
  const raw = { width: 1_000, height: 1_300, channels: 3 };
  const files = {
    "misnamed.txt": small,
    "turned.jpg": await plain(30, 20).withMetadata({ orientation: 6 }).jpeg().toBuffer(),
    "a.gif": await plain(30, 20).gif().toBuffer(),
    "wide.webp": await plain(4_000, 100).webp().toBuffer(),
    "page.png": await plain(390, 3_000).png().toBuffer(),
    "noise.png": await sharp(randomBytes(3_900_000), { raw }).png({ compressionLevel: 0 }).toBuffer(),
    "cut.png": (await plain(300, 200).png().toBuffer()).subarray(0, 200),
  };
  const workspace = await sandboxWith(files);
  const { model, session } = await scriptedSession(steps(reading(...Object.keys(files)), done));
  await runCoder({ ...session, workspace: async () => workspace }, coderInput());
  expect(model.requests).toHaveLength(2);
  const { images, results } = model.requests[1];
  expect(await Promise.all(images.map(sizeOf))).toEqual([
    ...["png 30x20", "jpeg 20x30", "png 30x20", "png 2000x50", "png 390x1500", "png 390x1500"],
    expect.stringMatching(/^jpeg/),
  ]);
  expect(images[0].bytes).toEqual(small);
  expect(images[6].bytes.length).toBeLessThan(600_001);
  expect(results[3].text).toContain("4000 by 100 pixels. It comes scaled down.");
  expect(results[4].text).toContain("in 2 pieces");
  expect(results[6].text).toContain("cut.png cannot be shown");
});

test.each([
  ["openai", { status: 400, message: "Invalid content type" }],
  ["openai-compatible", { status: 500, message: "image input is not supported" }],
])("a model on %s whose server refuses images is told that it cannot see, and goes on", async (provider, refusal) => {
  const script = steps(reading("/tmp/a.png"), call("glob", { pattern: "*" }), done);
  const blind = (request) => (request.images.length > 0 ? refusal : script(request));
  const { model, session } = await scriptedSession(blind, { provider });
  const workspace = await sandboxWith({ a: "" });
  await workspace.writeFile("/tmp/a.png", small);
  expect((await runCoder({ ...session, workspace: async () => workspace }, coderInput())).kind).toBe("ended");
  // Words that do not speak of images may be about the request's extras, so it is sent once without those.
  const refused = /image/.test(refusal.message) ? [[small]] : [[small], [small]];
  expect(model.requests.map(({ images }) => images.map(({ bytes }) => bytes))).toEqual([[], ...refused, [], []]);
  expect(model.requests.at(-2).results[0].text).toContain("You cannot see this image");
});

test.each([
  { status: 429, message: "Rate limit reached for llama-vision, in images a minute" },
  { status: 503, message: "No provisioned capacity for this revision" },
  { status: 401, message: "Bad key" },
  { status: 402, message: "No credit" },
])("a model is not taken for blind over $status $message", async (fault) => {
  const script = steps(reading("a.png"), done);
  const { model, session } = await scriptedSession((request) => (request.images.length > 0 ? fault : script(request)));
  const workspace = await sandboxWith({ "a.png": small });
  const outcome = await runCoder({ ...session, workspace: async () => workspace }, coderInput());
  expect(outcome).toMatchObject({ reason: expect.stringContaining(fault.message) });
  expect(model.requests).toHaveLength(2);
});

test("a reply names the images that gave way before the model was ever sent them", async () => {
  const paths = Array.from({ length: 3 }, (_, index) => `${index}.png`);
  const tall = await plain(100, 8_000).png().toBuffer();
  const workspace = await sandboxWith(Object.fromEntries(paths.map((path) => [path, tall])));
  const { session, host } = await scriptedSession(steps(reading(...paths, ...paths), done));
  const replies = [];
  const { settle } = host;
  host.settle = (...given) => replies.push(given[2]) && settle(...given);
  await runCoder({ ...session, workspace: async () => workspace }, coderInput());
  expect(replies.map(({ unsentImages }) => unsentImages?.length)).toEqual([undefined, 10]);
});

const showing = (image) => [
  { role: "user", content: "Look." },
  { role: "assistant", content: [{ type: "tool_use", id: "a", name: "look", input: {} }] },
  { role: "user", content: [{ type: "tool_result", tool_use_id: "a", content: [image] }] },
];

async function relayingAnImage(script) {
  const { model, session, host } = await scriptedSession(script);
  const image = { type: "image", source: { type: "base64", media_type: "image/png", data: small.toString("base64") } };
  const messages = showing(image);
  const journal = new Journal(host);
  const caller = { session, role: "reviewer", journal, model: await openModel(session.model) };
  const toTurn = () => ({ kind: "reply", parts: [], contextTokens: 0 });
  async function send(name) {
    journal.turns.push(resultWith([{ name, base64: image.source.data }]));
    return (
      await relayCall(caller, { route: wireRoute(session.model, "messages"), request: { messages }, tools: [], toTurn })
    ).stop;
  }
  return { model, journal, send };
}

test("an outside agent's second screenshot of the same page counts as unsent, like its first", async () => {
  const { journal, send } = await relayingAnImage(({ images }) => (images.length > 0 ? { status: 400 } : {}));
  for (const name of ["first", "second"]) await send(name);
  expect(journal.turns.flatMap(({ unsentImages = [] }) => unsentImages)).toEqual(["first", "second"]);
});

test("an outside agent whose context is full is left to compact it, and keeps its images", async () => {
  const tooLong = { status: 400, message: "prompt is too long" };
  const { model, send } = await relayingAnImage(() => (model.requests.length === 1 ? tooLong : {}));
  expect([await send("a"), await send("a")]).toMatchObject([{ kind: "overflow" }, null]);
  expect(model.requests.map(({ images }) => images.length)).toEqual([1, 1]);
});

test("an outside agent's image is reserved for as an image, and gives way to a note if it is refused", async () => {
  const { model, session, host } = await scriptedSession(({ images }) => (images.length > 0 ? { status: 400 } : {}));
  const reserved = [];
  const { reserve } = host;
  host.reserve = (call) => reserved.push(call.inputTokens) && reserve(call);
  const data = Buffer.concat([small, Buffer.alloc(500_000)]).toString("base64");
  const image = { type: "image", source: { type: "base64", media_type: "image/png", data } };
  const messages = showing(image);
  const caller = { session, role: "coder", journal: new Journal(host), model: await openModel(session.model) };
  const relay = { route: wireRoute(session.model, "messages"), request: { messages }, tools: [], toTurn: () => null };
  expect((await relayCall(caller, relay)).stop).toBeNull();
  expect(reserved[0]).toBeLessThan(3_000);
  expect(model.requests[1].results[0].text).toContain("You cannot see this image");
});

const resultWith = (images) => ({ kind: "result", callId: "a", tool: "look", output: "Seen.", isError: false, images });

test("a request holds the latest images, 20 at most, and its start changes once in ten", async () => {
  const model = await openModel({ id: "anthropic:any" });
  const turns = [{ kind: "prompt", id: "first", text: "Look.", system: "You look." }];
  const changedAt = [];
  let before = "";
  for (let count = 1; count <= 45; count++) {
    turns.push({ kind: "reply", parts: [{ type: "call", id: "a", tool: "look", input: {} }] });
    turns.push(resultWith([{ name: `shot ${count}`, base64: btoa(String(count)) }]));
    const parts = buildPrompt(turns, "first", model).flatMap(({ content }) => content);
    const shown = parts.filter(({ type }) => type === "file").map(({ data }) => Number(String(data)));
    expect(shown.length).toBeLessThanOrEqual(20);
    expect(shown.length).toBeGreaterThanOrEqual(Math.min(count, 10));
    expect(shown.at(-1)).toBe(count);
    const sent = JSON.stringify(parts).slice(0, -1);
    if (!sent.startsWith(before)) changedAt.push(count);
    before = sent;
  }
  expect(changedAt).toEqual([21, 31, 41]);
  expect(before).toContain("[shot 30: This image is no longer shown");
});

test("a result and a conversation each hold a bounded amount of images", async () => {
  const many = await fitImages(
    resultWith(
      Array(12).fill({ name: "a.svg", base64: btoa('<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>') }),
    ),
    [],
  );
  expect(many.output).toMatch(/unsupported image format.*\n\[Images left out: 2, as a result holds 10\.\]$/);
  const earlier = Array(101).fill(resultWith([{ name: "big", base64: "a".repeat(2 ** 20) }]));
  const late = await fitImages(resultWith([{ name: "a", base64: small.toString("base64") }]), earlier);
  expect(late).toEqual({ ...resultWith(), output: expect.stringContaining("a conversation holds 100 MB") });
});
