import { expect, onTestFinished, test, vi } from "vitest";
import { call, steps } from "@/demo/scripted-model/by-role";
import { CHAT_LIMITS } from "@/server/core/chat/chat";
import { prisma } from "@/server/platform/db/prisma";
import { rebuild } from "@/server/platform/projections/rebuild";
import { agentText } from "../support/agent-text";
import { api, useFactory } from "../support/factory";
import { nodeRepo } from "../support/node-project";
import { addPerson } from "../support/people";

const factory = useFactory();
const lastRequest = () => factory.model().requests.at(-1);
const draft = (name, instructions = "Count.") => call("submit_agent", { text: agentText(name, instructions) });

/** The conversation as it stands once it is the person's turn. */
async function settled(chatId, as = api) {
  const entries = [];
  for await (const update of await as.chats.watch({ chatId })) {
    entries.push(...update.entries);
    if (!update.standing.busy) return { chatId, card: update.standing.card, entries, last: entries.at(-1) };
  }
}

async function say(text, chatId = null, as = api) {
  return settled((await as.chats.send({ chatId, text })).chatId, as);
}

async function decide({ chatId, card }, approve) {
  await api.chats.decide({ chatId, card: card.id, approve });
  return settled(chatId);
}

test("only a draft that can be saved and seen whole becomes a card, and only its approval saves it", async () => {
  const twice = { calls: [...draft("one").calls, ...draft("two").calls] };
  factory.play({ builder: steps(draft("builder"), draft("one", "Count.\u202E"), twice) });
  const first = await say("An agent, please");
  expect(
    lastRequest()
      .messages.filter(({ role }) => role === "tool")
      .map(({ text }) => text),
  ).toEqual([expect.stringContaining('the name "builder" is taken'), expect.stringContaining("U+202E")]);
  expect(first.entries.filter(({ kind }) => kind === "card")).toMatchObject([{ card: { name: "one", before: "" } }]);

  // Words approve nothing, and the card that they pass over is gone.
  factory.play({ builder: { text: "I have saved it." } });
  await say("yes, approved", first.chatId);
  expect(lastRequest().prompt).toContain("Declined: one was not saved.");
  expect(lastRequest().tools).toEqual(["read_agent", "submit_agent", "submit_run"]);
  await expect(decide(first, true)).rejects.toThrow("not waiting for an answer");
  expect(await prisma().agent.count()).toBe(0);

  factory.play({ builder: ({ prompt }) => (prompt.includes("Saved") ? { text: "Done." } : draft("one")) });
  const second = await say("Again", first.chatId);
  const answers = await Promise.allSettled([decide(second, true), decide(second, true)]);
  expect(answers.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
  expect(await api.agents.read({ name: "one" })).toMatchObject({ number: 1, text: second.card.text });

  const audited = async () =>
    (await api.audit.list({})).acts.map(({ type, details }) => details.decision ?? type).sort();
  const [acts, chats] = [await audited(), await api.chats.list()];
  expect(acts).toEqual(["agent.saved", "approved", "declined"]);
  await rebuild();
  expect([await audited(), await api.chats.list()]).toEqual([acts, chats]);
  expect((await prisma().spending.findMany()).map(({ role, calls }) => [role, calls])).toEqual([
    ["builder", factory.model().requests.length],
  ]);
});

test.each([
  ["save", draft("moving", "Mine.")],
  ["run", call("submit_run", { name: "moving", prompt: "Go" })],
])("a card to %s is refused once its agent has changed", async (kind, request) => {
  await api.agents.save({ text: agentText("moving", "First.") });
  factory.play({ builder: request });
  const chat = await say("Do it");
  const { number } = await api.agents.save({ text: agentText("moving", "Theirs.") });
  expect(chat.card).toMatchObject({ kind, number: number - 1 });
  expect((await decide(chat, true)).last).toMatchObject({ decision: "stale" });
  expect((await api.agents.read({ name: "moving" })).number).toBe(number);
  expect(lastRequest().role).toBe("builder");
});

test("a card to save is refused once a project that it did not name uses the agent", async () => {
  await api.agents.save({ text: agentText("spreading", "First.") });
  factory.play({ builder: draft("spreading") });
  const chat = await say("Change it");
  const { projectId } = await api.projects.add({ origin: await nodeRepo() });
  await api.agents.cast({ projectId, name: "spreading", as: "coder" });
  expect((await decide(chat, true)).last).toMatchObject({ decision: "stale" });
});

test("a card cannot be approved while everything is paused, and waits", async () => {
  factory.play({ builder: draft("patient") });
  const chat = await say("An agent, please");
  await api.health.pause({ paused: true });
  onTestFinished(() => api.health.pause({ paused: false }));
  const approving = api.chats.decide({ chatId: chat.chatId, card: chat.card.id, approve: true });
  await expect(approving).rejects.toThrow("Everything is paused");
  expect((await decide(chat, false)).last).toMatchObject({ decision: "declined" });
});

test("a running agent's files are stored once, apart from another's that are alike, and only until it ends", async () => {
  await api.agents.save({ text: agentText("writer", "Write.") });
  const write = (content) => call("write", { path: "notes", content });
  const held = [];
  factory.play({
    builder: ({ prompt }) =>
      prompt.includes("answered") ? { text: "Good." } : call("submit_run", { name: "writer", prompt: "Go" }),
    writer: steps(write("one"), write("two"), () => new Promise((answer) => held.push(answer))),
  });
  const stored = () => prisma().bundle.count({ where: { projectId: "" } });
  const chats = [await say("Run it"), await say("Run it")];
  for (const [index, { chatId, card }] of chats.entries()) {
    await api.chats.decide({ chatId, card: card.id, approve: true });
    await vi.waitFor(() => expect(held).toHaveLength(index + 1), 60_000);
    expect(await stored()).toBe(index + 1);
  }
  await api.chats.stop({ chatId: chats[0].chatId });
  expect(await stored()).toBe(1);
  for (const answer of held) answer({ text: "Written." });
  expect((await settled(chats[1].chatId)).last.text).toBe("Good.");
  expect(await stored()).toBe(0);
});

test("what could not be sent for want of a key reaches the builder with the next message, once", async () => {
  factory.play({ builder: draft("unheard") });
  const { chatId } = await say("An agent, please");
  await api.chats.send({ chatId, text: "/model openai:keyless" });
  expect((await say("Make it terse", chatId)).last).toMatchObject({ kind: "problem" });
  await api.chats.send({ chatId, text: "/model default" });
  factory.play({ builder: { status: 401 } });
  await say("Try again", chatId);
  factory.play({ builder: { text: "Done." } });
  await say("And again", chatId);
  expect(JSON.stringify(lastRequest().messages).match(/Declined|Make it terse|Try again|And again/g)).toEqual([
    "Declined",
    "Make it terse",
    "Try again",
    "And again",
  ]);
});

test("a conversation is its person's alone, and the first owner shares the command line's", async () => {
  factory.play({ builder: { text: "Hello." } });
  const owner = await addPerson({ role: "owner" });
  const admin = await addPerson({ role: "admin" });
  const { chatId } = await say("Private", null, admin.api);
  for (const other of [owner.api, api]) {
    expect((await other.chats.list()).map(({ id }) => id)).not.toContain(chatId);
    for (const reach of [
      () => settled(chatId, other),
      () => other.chats.send({ chatId, text: "/reset" }),
      () => other.chats.send({ text: `/history ${chatId}` }),
      () => other.chats.decide({ chatId, card: 1, approve: true }),
      () => other.chats.stop({ chatId }),
      () => other.runs.events({ runId: chatId }),
      () => other.runs.cancel({ runId: chatId }),
    ])
      await expect(reach()).rejects.toMatchObject({ code: "NOT_FOUND" });
  }
  const local = await say("From the terminal");
  expect((await settled(local.chatId, owner.api)).entries).toEqual(local.entries);
  expect((await admin.api.chats.list()).map(({ id }) => id)).toEqual([chatId]);

  // Whoever takes over as owner inherits none of them.
  await prisma().user.update({ where: { id: admin.id }, data: { role: "owner" } });
  await prisma().user.update({ where: { id: owner.id }, data: { role: "admin" } });
  expect((await admin.api.chats.list()).map(({ id }) => id)).toEqual([chatId]);
  await expect(settled(chatId)).rejects.toMatchObject({ code: "NOT_FOUND" });
});

test("commands choose the model and the language, and only /reset makes the builder forget", async () => {
  factory.play({ builder: { text: "Hello." } });
  Object.assign(process.env, factory.model().env("openai"), factory.model().env());
  const { chatId } = await api.chats.send({ text: "/MODEL other" });
  const command = (text) => api.chats.send({ chatId, text });
  await say("/tmp/first is a path", chatId);
  expect(lastRequest().model).toBe("other");
  expect(lastRequest().prompt).toContain("the language of the person's latest message");

  await expect(command("/model antropic:x")).rejects.toThrow("is not a model");
  await expect(command("/model openai small")).rejects.toThrow("has no spaces");
  await expect(command("/provider openai")).rejects.toThrow("/provider openai MODEL");
  await expect(command("/lang <b>")).rejects.toThrow("Name a language");
  await command("/provider openai small");
  await command("/lang 日本語");
  expect(await command("/clear")).toEqual({ chatId, view: "clear" });
  await say("Second", chatId);
  expect(lastRequest()).toMatchObject({ protocol: "responses", model: "small" });
  expect(lastRequest().prompt).toContain("Answer in 日本語");
  expect(lastRequest().messages[0].text).toContain("/tmp/first");

  await command("/reset");
  await say("Third", chatId);
  expect(lastRequest().messages).toMatchObject([{ text: expect.stringMatching(/日本語.*Third$/s) }]);
  expect(await api.chats.send({ text: "/history 1" })).toEqual({ chatId, view: "open" });
});

test("a refusal ends only that reply, and a limit is named at once", async () => {
  factory.play({ builder: { status: 401, message: "bad key" } });
  const { chatId, last } = await say("Hello");
  expect(last).toMatchObject({ kind: "problem", text: expect.stringContaining("key") });
  factory.play({ builder: { text: "Back." } });
  expect((await say("Hello", chatId)).last.text).toBe("Back.");
  await expect(say("x".repeat(20_001), chatId)).rejects.toThrow("at most 20,000 characters");

  const limits = { ...CHAT_LIMITS };
  try {
    Object.assign(CHAT_LIMITS, { messages: 2, tokens: 100 });
    await expect(say("More", chatId)).rejects.toThrow("limit of 2 messages");
    const poor = await say("Hello");
    expect(poor.last.text).toContain("limit of 100 tokens");
    await expect(say("More", poor.chatId)).rejects.toThrow("limit of 100 tokens");
  } finally {
    Object.assign(CHAT_LIMITS, limits);
  }
});
