import { expect, test } from "vitest";
import { failed, givenLog, reserved, started, typesOf } from "@/e2e/support/given-decider";
import { askForPrice } from "../work/budgets";
import { decided, resetChat, say, stopChat, waitingCard } from "./chat-acts";
import { chatDecider } from "./chat-decider";

const by = { id: "ada", name: "Ada" };
const given = (...events) => givenLog(chatDecider, { type: "chat.started", data: { id: "chat-1", by } }, ...events);
const said = { type: "chat.said", data: { text: "An agent,  please" } };
const offered = { type: "chat.replied", data: { proposal: { kind: "run", name: "counter", number: 1, prompt: "Go" } } };

test("a message asks for the builder's reply, and the reply ends that work", () => {
  const chat = given();
  expect(chat.when(say(chat.state(), { text: "An agent,  please", by }))).toEqual([
    { type: "work.requested", data: { id: "chat-1.1", task: { kind: "chat", step: 1 }, priority: 0 } },
  ]);
  expect(chat.state().title).toBe("An agent, please");
  expect(() => say(chat.state(), { text: "More", by })).toThrow("still at work");
  expect(chat.when([offered], "chat:1")).toMatchObject([{ type: "work.ended", data: { outcome: "done" } }]);
});

test("an approved card runs the agent, and its answer goes to the builder", () => {
  const chat = given(said, offered);
  expect(typesOf(chat.when([decided(chat.state().card, "approved", by)]))).toEqual(["work.requested"]);
  expect(chat.state().step.kind).toBe("run");
  const next = chat.when([{ type: "chat.ran", data: { answer: "Three." } }], "chat:2");
  expect(typesOf(next)).toEqual(["work.ended", "work.requested"]);
  expect(chat.state().step.news.at(-1)).toBe("The agent answered:\nThree.");
});

test("a message declines the card that it passes over", () => {
  expect(say(given(said, offered).state(), { text: "No", by })).toMatchObject([
    { type: "chat.decided", data: { decision: "declined" } },
    { type: "chat.said" },
  ]);
});

test("stopping cuts off a call, which settles at its reservation", () => {
  const chat = given(said, started("chat:1"), reserved("chat:1"));
  expect(chat.when(stopChat(chat.state()))).toMatchObject([
    { type: "work.ended", data: { outcome: "stopped" } },
    { type: "model.settled", data: { estimated: true } },
  ]);
  expect(chat.state().unheard).toEqual([]);
});

test("the fourth fault in a row ends the step, and what no model was sent is kept", () => {
  const chat = given(said, failed("chat:1"), failed("chat:1"));
  expect(chat.when([failed("chat:1")])).toEqual([]);
  expect(chat.when([failed("chat:1")])).toMatchObject([
    { type: "chat.stopped", data: { problem: "It is down." } },
    { type: "work.ended" },
  ]);
  expect(chat.state().unheard).toEqual([said.data.text]);
});

test("a spent budget ends the step and the conversation", () => {
  const chat = given(said);
  const [stopped] = chat.when([{ type: "budget.alerted", data: { budget: "chat:usd", unit: "usd", spent: true } }]);
  expect(stopped.data.problem).toContain("limit of $20");
  expect(() => say(chat.state(), { text: "More", by })).toThrow("limit of $20");
});

test("a model without a price may answer", () => {
  const budgets = chatDecider.budgets(given().state(), { issue: null, role: "builder", month: null });
  expect(budgets.map(({ budget }) => budget)).toEqual(["chat:tokens", "chat:usd"]);
  expect(askForPrice(budgets, "a:b")).toBeUndefined();
});

test("a reset declines the card and forgets what the builder was to be told, but not during a step", () => {
  expect(() => resetChat(given(said).state(), by)).toThrow("still at work");
  const chat = given(said, offered);
  expect(waitingCard(chat.state(), 1).name).toBe("counter");
  chat.when(resetChat(chat.state(), by));
  expect(chat.state()).toMatchObject({ context: 1, card: null, news: [], step: null });
  expect(() => waitingCard(chat.state(), 1)).toThrow("not waiting");
});
