import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { byRole } from "@/demo/scripted-model/by-role";
import { startScriptedModel } from "@/demo/scripted-model/start-scripted-model";
import { createHome } from "../support/instance";
import { nodeRepo } from "../support/node-project";
import { BUILDER_STORY } from "../support/scripted-builder";
import { openTerminal, type Terminal } from "../support/terminal";

const [CTRL_C, CTRL_D] = ["\x03", "\x04"];
const PROMPT = "\n> ";
const QUESTION = "what to change > ";

test("in a terminal an agent is described, approved and run, through a crash, and then used in a run", async () => {
  const story = byRole(BUILDER_STORY);
  let hold = () => false;
  let onHeld = () => {};
  const holding = (wanted) =>
    new Promise((resolve) => {
      [hold, onHeld] = [wanted, resolve];
    });
  const model = await startScriptedModel((request) => {
    if (!hold(request)) return story(request);
    hold = () => false;
    return new Promise((answer) => onHeld((more) => answer({ ...story(request), ...more })));
  });
  const home = await createHome(model.env());
  const terminals = [];
  onTestFinished(async () => {
    await Promise.all(terminals.map((each) => each.close()));
    await Promise.all([model.close(), home.remove()]);
  });
  let terminal: Terminal;
  async function open(...args) {
    terminal = await openTerminal(["chat", ...args], home);
    terminals.push(terminal);
  }
  async function enter(line, answer, prompt = PROMPT) {
    terminal.type(`${line}\r`);
    return (await terminal.see(answer)) + (await terminal.see(prompt));
  }

  await open();
  await terminal.see(PROMPT);
  expect(await enter("/help", "/new")).toMatch(/\/model.*\/provider.*\/lang.*\/clear.*\/reset.*\/history/s);
  await enter("/nothing", "There is no command /nothing");
  terminal.type(`never sent${CTRL_C}`);
  await terminal.see("^C");
  await terminal.see(PROMPT);

  // A paste is one message, and an invalid draft makes no card.
  terminal.type("I want an agent\rthat counts words\r");
  const drafted = await terminal.see(QUESTION);
  expect(drafted).toMatch(/not valid.*Create the agent counter.*│ \+ Count with wc\./s);
  expect(drafted).not.toContain("maxTurns");
  expect(model.requests[0].prompt).toMatch(/\n\nI want an agent\nthat counts words$/);

  // A reply shows while it is still being written, and only once.
  const commenting = holding(() => true);
  terminal.type("y\r");
  await terminal.see("Saved counter as version 1.");
  (await commenting)({ stall: terminal.see("It is ready. ") });
  await vi.waitFor(() => expect(terminal.raw()).toContain("alert(1)>"), 60_000);
  expect(await terminal.see(PROMPT)).toBe("<img src=x onerror=alert(1)>\n\n> ");
  expect(terminal.raw()).not.toMatch(/\]0;|\[8m/);

  expect(await enter("Make it shorter", "Change counter", QUESTION)).toContain("│ - Count with wc.\n│ + Count.");
  await enter("/clear", "│ + Count.", QUESTION);
  await enter("n", "Declined: counter was not saved.");

  const thinking = holding(() => true);
  terminal.type("Hello\r");
  await thinking;
  terminal.type(`typed ahead\r${CTRL_C}`);
  await terminal.see("Stopped.");
  await terminal.see(PROMPT);

  // The worker dies after the agent has written its file.
  expect(await enter("Try it", "Run counter, version 1", QUESTION)).toContain("│   one two three");
  const counting = holding(({ role, step }) => role === "counter" && step === 1);
  terminal.type("yes\r");
  await counting;
  process.kill(terminal.pid, "SIGKILL");
  await terminal.exitCode;
  await open("--resume");
  expect(await terminal.see("It works.")).toMatch(/> I want an agent.*wc -w < words.*I counted 3 words\./s);
  expect(model.requests.filter(({ role }) => role === "counter").map(({ step }) => step)).toEqual([0, 1, 1, 2]);
  await terminal.see(PROMPT);

  await enter("/lang German", "answers in German");
  await enter("/reset", "starts afresh");
  await enter("Hello", "Guten Tag.");
  await enter("/history", "I want an agent that counts words");
  terminal.type(CTRL_D);
  await terminal.see("millwright chat --resume chat-");
  expect(await terminal.exitCode).toBe(0);

  expect(JSON.stringify(model.requests.map(({ messages }) => messages))).not.toMatch(/never sent|typed ahead/);

  // A pipe has seen no card, so it cannot approve one.
  const piped = await home.run(["chat"], { input: "Make it shorter\ny\n" });
  expect(piped).toMatchObject({ exitCode: 2, stdout: expect.stringContaining("Change counter") });

  const repo = await nodeRepo({ "brief.md": "Add a module." });
  await home.run(["agent", "use", "counter", "--as", "coder", "--repo", repo]);
  const run = await home.run(["run", "--repo", repo, "--brief", join(repo, "brief.md"), "--yes"]);
  expect(run.exitCode, run.stderr).toBe(0);
  expect(model.requests.find(({ role }) => role === "coder").system).toBe("Count with wc.");
}, 180_000);
