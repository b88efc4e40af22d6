import { afterEach, expect, test, vi } from "vitest";
import { Screen } from "./screen";

afterEach(() => vi.restoreAllMocks());

const busy = { card: null, busy: { speaker: "builder", call: "c1", delay: null } };
const idle = { card: null, busy: null };
const streamed = (text) => ({ entries: [], standing: busy, text });
const stored = (...entries) => ({
  entries: entries.map((each, index) => ({ ...each, index })),
  standing: idle,
  text: "",
});
const reply = (text) => ({ kind: "reply", speaker: "builder", text });

function play(...updates) {
  return playOn(new Screen(), updates);
}

function playOn(screen, updates) {
  const printed = [];
  vi.spyOn(console, "log").mockImplementation((line) => printed.push(line, "\n"));
  vi.spyOn(process.stdout, "write").mockImplementation((text) => printed.push(text) > 0);
  for (const update of updates) screen.show(update);
  return { printed: printed.join(""), screen };
}

test("a reply is printed once, though a new connection sends it again", () => {
  const whole = stored(reply("One two"));
  expect(play(streamed("One "), whole, whole).printed).toBe("\nbuilder\nOne two\n");
});

test("a reply whose start was missed is printed whole", () => {
  expect(play(streamed("two "), stored(reply("One two three"))).printed).toMatch(/\nOne two three\n$/);
});

test("an escape that is split between two pieces does not reach the terminal", () => {
  const { printed } = play(streamed("a\u001b"), streamed("[2J\u009b2J\rb"));
  expect(printed.replaceAll("\n", "")).not.toMatch(/\p{Cc}/u);
});

test("only a problem since the latest message counts as a failure", () => {
  const [message, problem] = ["message", "problem"].map((kind) => ({ kind, text: kind }));
  expect(play(stored(message, problem)).screen.failed).toBe(true);
  expect(play(stored(message, problem, message)).screen.failed).toBe(false);
});

test("a message from another window is printed, and the one typed here is not printed again", () => {
  const messages = ["Theirs", "Mine"].map((text) => ({ kind: "message", text }));
  expect(playOn(Object.assign(new Screen(), { typed: "Mine" }), [stored(...messages)]).printed).toBe("\n> Theirs\n");
});
